package risk

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"tyba/internal/risk/program"
)

// A prefix is the command of a rule. It only ever makes a verdict stricter, so it errs on the side of matching.
type prefix struct {
	// The program, flags and operands are globs.
	program         string
	flags, operands []string
}

// newPrefix reads a prefix as a shell would. One that is no list of words matches nothing.
func newPrefix(text, home string) (p prefix) {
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
