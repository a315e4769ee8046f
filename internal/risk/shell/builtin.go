package shell

import (
	"path"
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// builtin evaluates the commands that change the shell itself.
func (e *evaluator) builtin(name string, args []string, s state) (outcome, bool) {
	result := s.unsure()
	switch name {
	case "cd", "pushd":
		result = e.cd(args, s)
	case "popd":
		result.ok.dirs = e.visited(s)
	case ":":
		result.stdout = ""
	case "exit":
		e.numbers(args, s)
		result = s.unreachable().unsure()
	case "break", "continue", "return":
		// Out of place these only fail, so what follows stays reachable.
		e.numbers(args, s)
		e.jumps = e.jumps.join(s)
	case "shift":
		e.numbers(args, s)
		s.params = nil
		result = s.unsure()
	case "read":
		result = e.read(args, s)
	case "set":
		result = e.set(args, s).unsure()
	case "unset":
		result = e.unset(args, s).unsure()
	case "test", "[":
		e.bracket(args, s)
	case "printf":
		if len(args) < 2 || args[0] != "-v" {
			return result, false
		}
		result = e.assign(s, args[1], hole.Any, false).unsure()
	case "command", "builtin", "exec", "noglob", "nocorrect":
		return e.prefixed(name, args, s), true
	case "eval":
		e.note(effect.Arbitrary, name)
		return e.inner(strings.Join(args, " "), s), true
	case "trap":
		e.trap(args, s)
	case "source", ".":
		return e.source(args, s), true
	case "alias", "unalias", "hash", "enable", "disable", "shopt", "setopt", "unsetopt", "emulate", "zmodload", "autoload",
		"bind", "complete", "compgen", "fc", "history", "mapfile", "readarray", "getopts", "let", "repeat", "print",
		"export", "declare", "typeset", "local", "readonly":
		// The last ones get here only when disguised, as in "command export".
		e.note(effect.Arbitrary, name)
		return result, true
	default:
		return result, false
	}
	e.note(effect.Inspect, name)
	return result, true
}

// numbers judges arguments that zsh evaluates as arithmetic.
func (e *evaluator) numbers(args []string, s state) {
	for _, arg := range args {
		e.number(arg, s)
	}
}

// visitedName holds the directories that popd and "cd -" could return to.
const visitedName = "(visited)"

func (e *evaluator) visited(s state) []string {
	if v, set := s.lookup(visitedName); set && !v.maybe && v.items != nil {
		return addDirs(v.items, s.dirs...)
	}
	return addDirs(s.dirs, hole.Any)
}

func (e *evaluator) cd(args []string, s state) outcome {
	physical := false
	for len(args) > 0 && slices.Contains([]string{"-P", "-L", "--"}, args[0]) {
		physical, args = physical || args[0] == "-P", args[1:]
	}
	if len(args) == 0 {
		args = []string{e.variable("HOME", s)}
	}
	v, _ := s.lookup(visitedName)
	moved := s.with(variable{name: visitedName, items: addDirs(v.items, s.dirs...), maybe: v.maybe})
	moved.dirs = nil
	target, sure := args[0], true
	cdpath, _ := e.view.Getenv("CDPATH")
	switch {
	case target == "-":
		moved.dirs, sure = e.visited(s), false
	case len(args) > 1, strings.IndexAny(target, "-+") == 0, cdpath != "" && strings.IndexAny(target, "./") != 0:
		moved.dirs, sure = []string{hole.Any}, false
	default:
		for _, dir := range s.dirs {
			raw := absolute(dir, target)
			if !e.spend(len(raw)) || hole.Wild(raw) {
				moved.dirs, sure = addDirs(moved.dirs, hole.Any), false
				continue
			}
			logical := raw
			if !hole.In(raw) {
				logical = path.Clean(raw)
			}
			exists := e.view.IsDir(raw) && e.view.IsDir(logical)
			moved.dirs, sure = addDirs(moved.dirs, logical), sure && exists
			if strings.Contains(raw, "..") && (physical || !exists) || physical {
				moved.dirs = addDirs(moved.dirs, e.view.Resolve(raw))
			}
		}
	}
	// An earlier part of the script may have removed a directory that is there now.
	if sure && !e.removed {
		return moved.succeeded("")
	}
	return outcome{moved, s, ""}
}

func (e *evaluator) read(args []string, s state) outcome {
	var names []string
	whole := true
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-r" || arg == "-s":
		case (arg == "-d" || arg == "-rd") && i+1 < len(args):
			i++
			whole = whole && args[i] == ""
		case strings.HasPrefix(arg, "-"):
			e.note(effect.Arbitrary, "read "+arg)
		default:
			names = append(names, arg)
		}
	}
	value := hole.Any
	if line := strings.TrimSuffix(e.stdin, "\n"); whole && len(names) == 1 && !strings.ContainsAny(line, " \n") && (hole.Many(line) || line == hole.Number || line == hole.Token) {
		value = line
	}
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	result := outcome{s, s, ""}
	for _, name := range names {
		result.ok, result.failed = e.assign(result.ok, name, value, false), e.assign(result.failed, name, hole.Any, false)
	}
	return result
}

func (e *evaluator) set(args []string, s state) state {
	if len(args) == 0 {
		e.emit(effect.Effect{Kind: effect.ShowEnv, Subject: "set", Grant: grant.New(grant.Environment)})
	}
	for i, arg := range args {
		switch {
		case arg == "--":
			s.params = args[i+1:]
			return s
		case slices.Contains([]string{"pipefail", "errexit", "nounset", "xtrace"}, arg) && i > 0 && strings.HasSuffix(args[i-1], "o"):
		case strings.IndexAny(arg, "-+") != 0 || strings.Trim(arg[1:], "euxvoE") != "":
			e.note(effect.Redirection, "set "+arg)
		}
	}
	return s
}

func (e *evaluator) unset(args []string, s state) state {
	for _, name := range args {
		if v, defined := s.lookup(name + "()"); defined {
			v.maybe = true
			s = s.with(v)
		}
		if name != "-v" && name != "-f" {
			s = s.join(e.assign(s, name, "", false))
		}
	}
	return s
}

// bracket evaluates test and [, where only some operators look at files.
func (e *evaluator) bracket(args []string, s state) {
	for i := 1; i < len(args); i++ {
		e.unaryTest(args[i-1], args[i], s)
		// An unknown operator could be -v, which evaluates a subscript in its operand.
		if strings.HasPrefix(args[i-1], hole.Any) && (hole.Wild(args[i]) || strings.Contains(args[i], "[")) {
			e.note(effect.UnknownValue, "test")
		}
	}
}

// prefixed evaluates the builtins that only choose how another command is looked up.
func (e *evaluator) prefixed(name string, args []string, s state) outcome {
	for len(args) > 0 && (args[0] == "--" || args[0] == "-p") {
		args = args[1:]
	}
	defer e.ascend()
	switch {
	case !e.descend():
	case len(args) == 0 && name == "exec":
		e.stdinLost = true
		fallthrough
	case len(args) == 0, name == "command" && (args[0] == "-v" || args[0] == "-V"):
		e.note(effect.Inspect, name)
	case args[0] == "-a" && len(args) > 2:
		e.note(effect.Arbitrary, name)
		e.simple(args[2:], s)
	default:
		// zsh's "command" runs only programs, so a builtin may change nothing.
		result := e.simple(args, s)
		return outcome{result.ok.join(s), result.failed.join(s), result.stdout}
	}
	return s.unsure()
}

// trap judges a handler, which runs later, when variables and the directory may have changed.
func (e *evaluator) trap(args []string, s state) {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) < 2 || args[0] == "-" {
		return
	}
	if !slices.ContainsFunc(args[1:], func(signal string) bool { return signal != "EXIT" && signal != "0" }) {
		e.handlers = append(e.handlers, handler{args[0], s, e.start, e.end})
		return
	}
	e.note(effect.Arbitrary, "trap")
	e.inner(args[0], s)
}

// A handler is a script that runs when the shell exits.
type handler struct {
	script     string
	state      state // joins every state since it was set
	start, end int
}

func (e *evaluator) source(args []string, s state) outcome {
	if len(args) > 0 {
		e.touch(s, effect.Execute, args[0])
	}
	return s.unsure()
}
