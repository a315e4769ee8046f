package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

func (e *evaluator) call(call *syntax.CallExpr, s state) outcome {
	before := s
	x := e.line(call.Args, &s)
	args, doubts := x.done, x.doubts
	if x.differs && len(args) > 0 && !e.unsplit {
		e.unsplit = true
		if whole := e.line(call.Args, &before); len(whole.done) > 0 && whole.done[0] == args[0] {
			e.dispatch(whole.done, before)
		}
		e.unsplit = false
	}
	if len(args) == 0 {
		for _, assign := range call.Assigns {
			s = e.assignment(assign, s, false)
		}
		return outcome{s, s, ""}
	}
	if len(call.Assigns) == 0 {
		return e.dispatchEach(args, doubts, s)
	}
	inside := s
	for _, assign := range call.Assigns {
		if assign.Name.Value != "IFS" || args[0] != "read" {
			inside = e.assignment(assign, inside, true)
		}
	}
	result := e.dispatchEach(args, doubts, inside)
	result.ok, result.failed = restore(result.ok, s, call.Assigns), restore(result.failed, s, call.Assigns)
	return result
}

// restore ends the assignments before a command. Some shells keep them after some commands.
func restore(after, before state, assigns []*syntax.Assign) state {
	for _, assign := range assigns {
		if v, set := after.lookup(assign.Name.Value); set {
			after = after.with(v.join(before.lookup(v.name)))
		}
	}
	return after
}

func (e *evaluator) assignment(assign *syntax.Assign, s state, export bool) state {
	name := assign.Name.Value
	if _, inherited := e.view.Getenv(name); name == "PYTHONPATH" && !inherited && s.index(name) < 0 {
		s = s.with(variable{name: name}) // what a profile may have put there is not this command's doing
	}
	value := e.text(assign.Value, &s)
	e.arithmetic(assign.Index, &s)
	var items []string
	if assign.Array != nil {
		for _, element := range assign.Array.Elems {
			e.arithmetic(element.Index, &s)
			if element.Value != nil {
				items = append(items, e.fields([]*syntax.Word{element.Value}, &s)...)
			}
		}
	}
	if assign.Append {
		value = e.variable(name, s) + value
	}
	if assign.Index != nil || assign.Array != nil {
		value = hole.Any
	}
	s = e.assign(s, name, value, export)
	if v, set := s.lookup(name); set && items != nil && !assign.Append {
		v.items = items
		s = s.with(v)
	}
	return s
}

// declare evaluates export, local, declare, readonly and typeset.
func (e *evaluator) declare(clause *syntax.DeclClause, s state) state {
	variant := clause.Variant.Value
	export, array, named := variant == "export", false, false
	e.note(effect.Inspect, variant)
	for _, arg := range clause.Args {
		switch {
		case arg.Name == nil:
			// Other flags give variables a behaviour: references, arithmetic, changes of case.
			flag := e.text(arg.Value, &s)
			export, array = export || flag == "-x", array || flag == "-a"
			if !slices.Contains([]string{"-x", "-a", "-p", "--"}, flag) {
				e.note(effect.Arbitrary, variant)
			}
		case arg.Naked && export:
			s, named = e.assign(s, arg.Name.Value, e.variable(arg.Name.Value, s), true), true
		case arg.Naked:
			e.variable(arg.Name.Value, s) // it may print the value
			s, named = e.assign(s, arg.Name.Value, hole.Any, false), true
		default:
			before := s
			s, named = e.assignment(arg, s, export), true
			// A value in parentheses is parsed as code if the variable is an array.
			if v, _ := s.lookup(arg.Name.Value); arg.Array == nil && (strings.HasPrefix(v.value, "(") || hole.Wild(v.value) && (array || before.index(v.name) >= 0 && !export)) {
				e.note(effect.Arbitrary, variant)
			}
			if variant == "local" && !e.inFunction() {
				s = s.join(before) // bash rejects it there
			}
		}
	}
	if variant == "readonly" || variant == "nameref" {
		e.note(effect.Arbitrary, variant) // later assignments would not do what they say
	}
	if !named {
		e.emit(effect.Effect{Kind: effect.ShowEnv, Subject: variant, Grant: grant.New(grant.Environment)})
	}
	return s
}

func (e *evaluator) inFunction() bool {
	e.spend(len(e.declared))
	return slices.ContainsFunc(e.declared, func(f *function) bool { return f.running })
}

// maxDoubts is how many other readings of one command line are worth trying.
const maxDoubts = 32

// dispatchEach runs a command line as it stands, and with each doubtful field as it may be instead.
func (e *evaluator) dispatchEach(args []string, doubts []doubt, s state) outcome {
	result, doubting := e.dispatch(args, s), e.doubting
	e.doubting = true
	if len(doubts) > maxDoubts {
		e.note(effect.UnknownValue, args[0])
		doubts = nil
	}
	for _, d := range doubts {
		if !e.spend(stepCost + len(args)) {
			break
		}
		if other := slices.Concat(args[:d.field], d.instead, args[d.field+1:]); len(other) > 0 {
			alternative := e.dispatch(other, s)
			result.ok, result.failed = result.ok.join(alternative.ok), result.failed.join(alternative.failed)
			if len(d.instead) == 1 && d.instead[0] != "" {
				result.stdout = hole.Any
			}
		}
	}
	e.doubting = doubting
	return result
}

// dispatch runs a function, a builtin or a program.
func (e *evaluator) dispatch(args []string, s state) outcome {
	v, defined := s.lookup(args[0] + "()")
	if !defined {
		return e.simple(args, s)
	}
	after := s
	if e.descend() {
		after = e.callFunction(v.function, args[1:], s)
	}
	e.ascend()
	if v.maybe {
		after = after.join(e.simple(args, s).either())
	}
	return after.unsure()
}

func (e *evaluator) simple(args []string, s state) outcome {
	if result, ok := e.builtin(args[0], args[1:], s); ok {
		return result
	}
	return e.external(args, s)
}

func (e *evaluator) external(args []string, s state) outcome {
	result := s.unsure()
	for _, dir := range s.dirs {
		command := Command{Args: args, Dir: dir, Stdin: e.stdin, Stdout: hole.Any, e: e, state: s}
		if e.spend(len(args)) {
			e.program(&command)
		}
		if len(s.dirs) == 1 {
			result.stdout = command.Stdout
		}
	}
	return result
}
