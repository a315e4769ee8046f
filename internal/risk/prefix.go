package risk

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"tyba/internal/api"
	"tyba/internal/lang"
	"tyba/internal/risk/program"
)

// A prefix is a command that the user has raised to red or refused. It only ever makes a
// verdict stricter, so it errs on the side of matching.
type prefix struct {
	finding api.Finding
	// The program, flags and operands are globs.
	program         string
	flags, operands []string
}

func userPrefixes(options Options, home string) (prefixes []prefix) {
	for _, text := range options.RedCommands {
		prefixes = append(prefixes, newPrefix(text, home, red("user-red", lang.Say("{1} is red in your settings", text))))
	}
	for _, text := range options.RefusedCommands {
		prefixes = append(prefixes, newPrefix(text, home, refused("user-refused", lang.Say("your settings refuse {1}", text))))
	}
	return prefixes
}

// newPrefix reads a prefix as a shell would. One that is no list of words matches nothing.
func newPrefix(text, home string, finding api.Finding) prefix {
	p := prefix{finding: finding}
	words, _ := shell.Fields(text, func(name string) string { return map[string]string{"HOME": home}[name] })
	for i, word := range words {
		switch {
		case i == 0:
			p.program = program.Name(word)
		case word == "*" && i == len(words)-1: // a prefix covers what follows anyway
		case strings.HasPrefix(word, "-"):
			p.flags = append(p.flags, word)
		default:
			p.operands = append(p.operands, word)
		}
	}
	return p
}

// command applies the user's prefixes.
func (j *judge) command(command program.Command) {
	for _, p := range j.prefixes {
		if p.matches(command.Words()) {
			f := p.finding
			f.Span = api.Span{Start: command.Start, End: command.End}
			j.raised.add(f)
		}
	}
}

// matches wants the prefix's flags anywhere, and its operands first. A word after a flag
// may be that flag's value, as in `kubectl -n prod delete`, and so is passed over.
func (p prefix) matches(words []string) bool {
	if p.program == "" || len(words) == 0 || !fits(p.program, words[0]) {
		return false
	}
	for _, flag := range p.flags {
		if !slices.ContainsFunc(words[1:], func(word string) bool { return fits(flag, word) || strings.HasPrefix(word, flag+"=") }) {
			return false
		}
	}
	wanted := p.operands
	for i := 1; i < len(words) && len(wanted) > 0; i++ {
		switch {
		case strings.HasPrefix(words[i], "-"):
		case fits(wanted[0], words[i]):
			wanted = wanted[1:]
		case !strings.HasPrefix(words[i-1], "-"):
			return false
		}
	}
	return len(wanted) == 0
}

// fits compares a word with a glob whose * crosses slashes. As in Claude Code's rules, push:* fits push.
func fits(glob, word string) bool {
	flat := func(text string) string { return strings.ReplaceAll(path.Clean(text), "/", "\x00") }
	matched, _ := path.Match(flat(glob), flat(word))
	return matched || glob == word || glob == word+":*"
}
