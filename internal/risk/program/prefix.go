package program

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"tyba/internal/risk/effect"
)

// A Prefix is a command that the user has raised to red or refused. It only ever makes a
// verdict stricter, so it errs on the side of matching.
type Prefix struct {
	text string
	kind effect.Kind
	// The program, flags and operands are globs.
	program         string
	flags, operands []string
}

// NewPrefix reads a prefix as a shell would. One that is no list of words matches nothing.
func NewPrefix(text, home string, kind effect.Kind) Prefix {
	p := Prefix{text: text, kind: kind}
	words, _ := shell.Fields(text, func(name string) string { return map[string]string{"HOME": home}[name] })
	for i, word := range words {
		switch {
		case i == 0:
			p.program = programName(word)
		case word == "*" && i == len(words)-1: // a prefix covers what follows anyway
		case strings.HasPrefix(word, "-"):
			p.flags = append(p.flags, word)
		default:
			p.operands = append(p.operands, word)
		}
	}
	return p
}

// raise applies the user's prefixes to the words read so far and those that follow.
func (c *call) raise() {
	for _, prefix := range c.prefixes {
		if prefix.matches(append(strings.Fields(c.name), c.args...)) {
			c.Emit(effect.Effect{Kind: prefix.kind, Subject: prefix.text})
		}
	}
}

// matches wants the prefix's flags anywhere, and its operands first. A word after a flag
// may be that flag's value, as in `kubectl -n prod delete`, and so is passed over.
func (p Prefix) matches(words []string) bool {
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
