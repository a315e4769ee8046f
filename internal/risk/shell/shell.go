// Package shell works out what a shell script would do, without running it. It
// follows control flow, directories and variables, and hands each external
// command to a function that knows programs.
package shell

import (
	"errors"
	"slices"
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/place"
)

// The limits beyond which a script is not analysed.
const (
	MaxSize  = 1 << 20
	MaxDepth = 100
)

// Loops and variables can multiply work, so it is rationed by the script's size.
const (
	baseFuel    = 1 << 20
	fuelPerByte = 48
	stepCost    = 64
	effectCost  = 32
)

// Why an evaluation stops early.
var (
	errTooDeep   = errors.New("nested too deep")
	errOutOfFuel = errors.New("too much work")
)

type evaluator struct {
	view    *place.View
	program func(*Command)
	effects []effect.Effect

	start, end int  // the part of the script being evaluated
	nested     bool // inside a script that was an argument, whose positions mean nothing
	depth      int
	fuel       int
	stopped    error

	stdin     string
	jumps     state // joins the states at break, continue and return
	declared  []*function
	handlers  []handler
	removed   bool // something may have been deleted or moved
	doubting  bool // the command line being evaluated is an unlikely one
	unsplit   bool // variables are expanded as zsh does, whole
	stdinLost bool // exec has redirected the shell's own input
}

// Evaluate returns the effects of running script in dir. It calls program for every external command.
func Evaluate(script, dir string, view *place.View, program func(*Command)) []effect.Effect {
	e := &evaluator{
		view: view, program: program, end: len(script), fuel: baseFuel + fuelPerByte*len(script),
		stdin: hole.Any, jumps: state{dead: true},
	}
	switch {
	case len(script) > MaxSize:
		e.stopped = errTooDeep
	case hole.In(script), strings.ContainsAny(script, "\x00\r"):
		// The parser skips these characters where a shell does not.
		e.emit(effect.Effect{Kind: effect.Unparsed})
		fallthrough
	default:
		e.script(hole.Fill(script, "_"), state{dirs: []string{dir}})
	}
	if errors.Is(e.stopped, errTooDeep) {
		e.effects = nil
	}
	if e.stopped != nil {
		return append(e.effects, effect.Effect{Kind: effect.TooComplex, End: len(script)})
	}
	if len(e.effects) == 0 {
		return []effect.Effect{{Kind: effect.Inspect, Subject: "sh", End: len(script)}}
	}
	return e.effects
}

func (e *evaluator) script(text string, s state) outcome {
	e.spend(len(text))
	stmts := e.parse(text)
	known, trapped := len(e.declared), len(e.handlers)
	result := e.list(stmts, s)
	handlers := slices.Clone(e.handlers[trapped:])
	e.handlers = e.handlers[:trapped]
	for _, h := range handlers {
		e.start, e.end = h.start, h.end
		e.inner(h.script, h.state.join(result.either()))
	}
	// Shells call some functions by themselves, so none is left unjudged.
	for i := known; i < len(e.declared); i++ {
		if !e.declared[i].called {
			e.callFunction(e.declared[i], nil, result.either())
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
	e.removed = e.removed || f.Kind == effect.Delete || f.Kind == effect.Copy || f.Kind == effect.LocalGit
	if e.spend(effectCost + len(f.Path)/4) {
		e.effects = append(e.effects, f)
	}
}

func (e *evaluator) note(kind effect.Kind, subject string) {
	e.emit(effect.Effect{Kind: kind, Subject: subject})
}

// spend reports whether evaluation may go on.
func (e *evaluator) spend(work int) bool {
	e.fuel -= work
	if e.fuel < 0 && e.stopped == nil {
		e.stopped = errOutOfFuel
	}
	return e.stopped == nil
}

// descend reports whether evaluation may go one level deeper. Either way, ascend must follow.
func (e *evaluator) descend() bool {
	e.depth++
	if e.depth > MaxDepth {
		e.stopped = errTooDeep
	}
	return e.stopped == nil
}

func (e *evaluator) ascend() { e.depth-- }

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
func (c *Command) Emit(f effect.Effect) { c.e.emit(f) }

// Path makes an argument an absolute path.
func (c *Command) Path(arg string) string { return absolute(c.Dir, arg) }

// Lasts reports whether a path is there, and no earlier command may have removed it.
func (c *Command) Lasts(arg string) bool { return !c.e.removed && c.e.view.Exists(c.Path(arg)) }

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
	return e.script(text, s)
}
