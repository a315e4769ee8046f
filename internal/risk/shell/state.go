package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

const (
	maxDirs      = 4
	maxVariables = 128
)

// A state is what is known about the shell at one point. It is never changed in place.
type state struct {
	dirs   []string // every directory that the shell could be in
	vars   []variable
	params []string // nil if unknown
	dead   bool     // no run of the script gets here
}

type variable struct {
	name, value string
	exported    bool
	maybe       bool      // set on some paths only
	items       []string  // of an array
	function    *function // for names that end in "()"
}

type function struct {
	decl *syntax.FuncDecl
	// offset is where the text that declares it begins in the script.
	offset          int
	called, running bool
}

// An outcome is the state after a command that succeeded or failed, and what it printed.
type outcome struct {
	ok, failed state
	stdout     string
}

func (o outcome) either() state { return o.ok.join(o.failed) }

// then returns the outcome of a list, given that of its next command.
func (o outcome) then(next outcome) outcome {
	if o.stdout != "" {
		next.stdout = hole.Any
	}
	return next
}

func (s state) unsure() outcome { return outcome{s, s, hole.Any} }

func (s state) succeeded(stdout string) outcome { return outcome{s, s.unreachable(), stdout} }

func (s state) unreachable() state {
	s.dead = true
	return s
}

func (s state) index(name string) int {
	return slices.IndexFunc(s.vars, func(v variable) bool { return v.name == name })
}

func (s state) lookup(name string) (variable, bool) {
	if i := s.index(name); i >= 0 {
		return s.vars[i], true
	}
	return variable{}, false
}

func (s state) with(v variable) state {
	i := s.index(v.name)
	s.vars = slices.Clone(s.vars)
	if i < 0 {
		s.vars = append(s.vars, v)
	} else {
		s.vars[i] = v
	}
	return s
}

// inherited returns the state in which a child shell starts.
func (s state) inherited(dir string) state {
	vars := slices.DeleteFunc(slices.Clone(s.vars), func(v variable) bool { return !v.exported })
	return state{dirs: []string{dir}, vars: vars}
}

// join returns a state that stands for both s and t.
func (s state) join(t state) state {
	if t.dead && t.dirs == nil || t.dead && !s.dead {
		return s
	}
	if s.dead && (s.dirs == nil || !t.dead) {
		return t
	}
	s.dirs = addDirs(s.dirs, t.dirs...)
	if !slices.Equal(s.params, t.params) || t.params == nil {
		s.params = nil
	}
	if len(s.vars) == len(t.vars) && (len(s.vars) == 0 || &s.vars[0] == &t.vars[0]) {
		return s
	}
	vars := make([]variable, 0, len(s.vars))
	for _, v := range s.vars {
		other, found := t.lookup(v.name)
		vars = append(vars, v.join(other, found))
	}
	for _, v := range t.vars {
		if s.index(v.name) < 0 {
			vars = append(vars, v.join(variable{}, false))
		}
	}
	s.vars = vars
	return s
}

func (v variable) join(w variable, found bool) variable {
	v.exported = v.exported || w.exported
	v.maybe = v.maybe || w.maybe || !found || v.function != w.function
	switch {
	case found && v.value == w.value && slices.Equal(v.items, w.items):
	case hole.Numeric(v.value) && hole.Numeric(w.value):
		v.value, v.items = hole.Number, nil
	default:
		v.value, v.items = hole.Any, nil
	}
	return v
}

func (s state) same(t state) bool {
	return slices.Equal(s.dirs, t.dirs) && slices.Equal(s.params, t.params) &&
		slices.EqualFunc(s.vars, t.vars, func(v, w variable) bool {
			return v.name == w.name && v.value == w.value && v.maybe == w.maybe && v.exported == w.exported && len(v.items) == len(w.items)
		})
}

func addDirs(dirs []string, more ...string) []string {
	for _, dir := range more {
		if len(dirs) >= maxDirs && !slices.Contains(dirs, dir) {
			dir = hole.Any
		}
		if !slices.Contains(dirs, dir) {
			dirs = append(slices.Clip(dirs), dir)
		}
	}
	return dirs
}

// touch records an effect on a path, in every directory that the shell could be in.
func (e *evaluator) touch(s state, kind effect.Kind, arg string) {
	for _, dir := range s.dirs {
		e.emit(effect.Effect{Kind: kind, Path: absolute(dir, arg)})
	}
}
