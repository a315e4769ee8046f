package shell

import (
	"errors"
	"iter"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"tyba/internal/risk/effect"
)

// statements yields those of a script one by one, so that a long script is never in memory as a whole.
func (e *evaluator) statements(text string) iter.Seq[*syntax.Stmt] {
	return func(yield func(*syntax.Stmt) bool) {
		input, disputes, parsed := newSource(text), disputesIn(text), 0
		for stmt, err := range syntax.NewParser().StmtsSeq(input) {
			if err != nil {
				e.noteUnparsed(err)
				e.fragments(text, parsed, yield)
				return
			}
			input.words, parsed = 0, int(stmt.End().Offset())
			disputes.examine(stmt)
			if e.stopped && !e.mayRecover() || e.reserve < 0 || !yield(stmt) {
				return
			}
		}
		if disputes.found() {
			e.noteUnparsed(nil)
		}
	}
}

func (e *evaluator) noteUnparsed(cause error) {
	if errors.Is(cause, errTooLarge) {
		e.limited = true
		return
	}
	e.emitted = true
	e.observe(effect.Effect{Kind: effect.Unparsed, Start: e.start, End: e.end})
}

var (
	separator = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?:&&|[;|\n()`]|&\\s|$)\\s*") })
	keywords  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*((if|then|elif|else|while|until|do|\{)\s+)*`) })
)

// fragments yields what looks like a command in the text from start on. The parser has given up
// there, but a shell may not: zsh has a larger grammar, and none has the parser's limits.
func (e *evaluator) fragments(text string, start int, yield func(*syntax.Stmt) bool) {
	parser := syntax.NewParser()
	for start < len(text) && e.reserve >= 0 {
		end := separator().FindStringIndex(text[start:])
		fragment := text[start : start+end[0]]
		skipped := keywords().FindStringIndex(fragment)[1]
		e.offset, e.reserve = start+skipped, e.reserve-stepCost
		start += end[1]
		file, err := parser.Parse(newSource(fragment[skipped:]), "")
		if err == nil && len(file.Stmts) > 0 && !yield(file.Stmts[0]) {
			return
		}
	}
}

var errTooLarge = errors.New("the statement is too long or too deeply nested")

// A source stops the recursive parser before one statement can overflow the stack or fill the memory.
type source struct {
	*strings.Reader
	// words is roughly how many the current statement has had. A command in it takes the memory of six.
	words int
}

func newSource(text string) *source { return &source{Reader: strings.NewReader(text)} }

func (s *source) Read(p []byte) (int, error) {
	const (
		tooShortToOverflow = 2048
		framesPerLevel     = 64
		maxWords           = MaxSize / 2
	)
	if s.Size() < tooShortToOverflow {
		return s.Reader.Read(p)
	}
	if s.words > maxWords || runtime.Callers(MaxDepth*framesPerLevel, make([]uintptr, 1)) > 0 {
		return 0, errTooLarge
	}
	n, err := s.Reader.Read(p)
	for i := 1; i < n; i++ {
		switch {
		case p[i] == p[i-1]:
		case strings.IndexByte(";&|(`", p[i]) >= 0:
			s.words += 6
		case strings.IndexByte(" \t\n$\"'", p[i]) >= 0:
			s.words++
		}
	}
	return n, err
}
