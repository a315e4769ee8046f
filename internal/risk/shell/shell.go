// Package shell works out what a shell script would do, without running it. It
// follows control flow, directories and variables, and hands each external
// command to a function that knows programs.
package shell

import (
	"iter"
	"slices"
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/place"
)

type evaluator struct {
	view    *place.View
	program func(*Command)
	observe func(effect.Effect)
	emitted bool
	limits

	start, end int  // the part of the script being evaluated
	nested     bool // inside a script that was an argument, whose positions mean nothing
	offset     int  // where the text that was parsed begins in the script

	stdin     string
	jumps     state // joins the states at break, continue and return
	declared  []*function
	handlers  []handler
	writes    []write
	wrote     bool // something may have been written
	removed   bool // something may have been deleted or moved
	doubting  bool // the command line being evaluated is an unlikely one
	unsplit   bool // variables are expanded as zsh does, whole
	stdinLost bool // exec has redirected the shell's own input
}

// Evaluate shows observe each effect of running script in dir. It calls program for every external command.
func Evaluate(script, dir string, view *place.View, program func(*Command), observe func(effect.Effect)) {
	e := &evaluator{
		view: view, program: program, observe: observe, limits: limitsFor(script), end: len(script),
		stdin: hole.Any, jumps: state{dead: true},
	}
	if hole.In(script) || strings.ContainsAny(script, "\x00\r") {
		// The parser skips these characters where a shell does not.
		e.note(effect.Unparsed, "")
	}
	e.script(hole.Fill(script, "_"), state{dirs: []string{dir}})
	switch {
	case e.reserve < 0:
		observe(effect.Effect{Kind: effect.Unseen, End: len(script)})
	case e.limited:
		observe(effect.Effect{Kind: effect.TooComplex, End: len(script)})
	case !e.emitted:
		observe(effect.Effect{Kind: effect.Inspect, Subject: "sh", End: len(script)})
	}
}

func (e *evaluator) script(text string, s state) outcome {
	offset := e.offset
	defer func() { e.offset = offset }()
	known, trapped := len(e.declared), len(e.handlers)
	result := s.succeeded("")
	for stmt := range e.statements(text) {
		result = result.then(e.part(stmt, result.either()))
	}
	handlers := slices.Clone(e.handlers[trapped:])
	e.handlers = e.handlers[:trapped]
	for _, h := range handlers {
		e.start, e.end = h.start, h.end
		run := func() { e.inner(h.script, h.state.join(result.either())) }
		run()
		if e.mayRecover() {
			e.attempt(sampled, len(h.script), run)
		}
	}
	for i := known; i < len(e.declared); i++ {
		// Shells call some functions by themselves, so none is left unjudged.
		if !e.declared[i].called {
			e.callFunction(e.declared[i], nil, result.either())
		}
	}
	if e.mayRecover() || e.limited && !e.nested {
		for _, f := range slices.Clone(e.declared[known:]) {
			e.offset = f.offset
			e.pieces(f.decl.Body, result.either()) // its call may have been cut short
		}
	}
	return result
}

func (e *evaluator) emit(f effect.Effect) {
	f.Start, f.End = e.start, e.end
	if e.doubting && f.Kind == effect.OverwriteBranch {
		f.Kind = effect.PushBranch // what is only possible is for a person to judge
	}
	if e.unsplit && f.Kind == effect.UnknownFlag {
		return // a flag with a space in it only fails
	}
	e.noteWrite(f)
	e.wrote = e.wrote || f.Kind == effect.Write || f.Kind == effect.UnknownFiles
	e.removed = e.removed || f.Kind == effect.Delete || f.Kind == effect.Copy || f.Kind == effect.LocalGit
	if e.spend(effectCost + len(f.Path)/4) {
		e.emitted = true
		e.observe(f)
	}
}

func (e *evaluator) note(kind effect.Kind, subject string) {
	e.emit(effect.Effect{Kind: kind, Subject: subject})
}

// A Command is one run of an external program. Its strings may have holes.
type Command struct {
	Args []string
	Dir  string
	// Stdin is what the program can read from its input.
	Stdin string
	// Stdout is what it prints: anything, unless the program is known to say otherwise.
	Stdout string

	e     *evaluator
	state state
}

// View returns the file system as this evaluation sees it.
func (c *Command) View() *place.View { return c.e.view }

// Span returns the bytes of the script that the command comes from.
func (c *Command) Span() (start, end int) { return c.e.start, c.e.end }

// Emit records an effect of the command.
func (c *Command) Emit(f effect.Effect) {
	f.Dir = c.Dir
	c.e.emit(f)
}

// Spend counts work against the limits of the evaluation, and reports whether they allow it.
func (c *Command) Spend(work int) bool { return c.e.spend(work) }

// Path makes an argument an absolute path.
func (c *Command) Path(arg string) string { return absolute(c.Dir, arg) }

// Lasts reports whether a path is there, and no earlier command may have removed it.
func (c *Command) Lasts(arg string) bool { return !c.e.removed && c.e.view.Exists(c.Path(arg)) }

// FilesUnchanged reports whether no earlier command may have changed a file.
func (c *Command) FilesUnchanged() bool { return !c.e.wrote && !c.e.removed }

// Variables yields the names and values of those that the script has set for the command.
func (c *Command) Variables() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for _, v := range c.state.vars {
			if v.exported && !yield(v.name, v.value) {
				return
			}
		}
	}
}

func absolute(dir, arg string) string {
	if strings.HasPrefix(arg, hole.Any) {
		return arg
	}
	return place.Join(dir, arg)
}

// Export sets a variable for the programs that this command starts.
func (c *Command) Export(name, value string) { c.state = c.e.assign(c.state, name, value, true) }

// Exec evaluates a program that this command starts, and returns its output.
func (c *Command) Exec(args []string) string {
	defer c.e.ascend()
	if !c.e.descend() || !c.e.spend(stepCost+len(args)) || len(args) == 0 {
		return hole.Any
	}
	child := *c
	child.Args, child.Stdout = args, hole.Any
	c.e.program(&child)
	return child.Stdout
}

// Script evaluates text in a new shell whose $0, $1 and so on are args.
func (c *Command) Script(text string, args []string) {
	s := c.state.inherited(c.Dir)
	if len(args) > 0 {
		s = s.with(variable{name: "0", value: args[0]})
		s.params = append([]string{}, args[1:]...)
	}
	stdin := c.e.stdin
	c.e.stdin = hole.Any
	c.e.inner(text, s)
	c.e.stdin = stdin
}

// inner evaluates a script that was itself a value.
func (e *evaluator) inner(text string, s state) outcome {
	defer e.ascend()
	if !e.descend() {
		return s.unsure()
	}
	if hole.In(text) || strings.ContainsAny(text, "\x00\r") {
		// What fills a hole would be parsed as code. The rest may still show something worse.
		e.note(effect.Arbitrary, "sh")
		text = hole.Fill(text, "${_}")
	}
	nested := e.nested
	e.nested = true
	defer func() { e.nested = nested }()
	e.spend(len(text))
	return e.script(text, s)
}
