package shell

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tyba/internal/risk/effect"
)

// parse returns the statements before any syntax error, since a shell runs those.
func (e *evaluator) parse(text string) (stmts []*syntax.Stmt) {
	for stmt, err := range syntax.NewParser().StmtsSeq(source(text)) {
		if errors.Is(err, errTooDeep) {
			e.stopped = errTooDeep
		}
		if err != nil {
			e.note(effect.Unparsed, "")
			return stmts
		}
		stmts = append(stmts, stmt)
	}
	if disputed(text, stmts) {
		e.note(effect.Unparsed, "")
	}
	return stmts
}

// disputed reports whether a shell might end a comment, a backquote or a heredoc somewhere else than the parser did.
func disputed(text string, stmts []*syntax.Stmt) (found bool) {
	hashes := oddHashes(text)
	if len(hashes) == 0 && !strings.Contains(text, "`") && !strings.Contains(text, "\\\n") {
		return false
	}
	offset := func(at syntax.Pos) int { return min(int(at.Offset()), len(text)) }
	span := func(from, to syntax.Pos) string { return text[min(offset(from), offset(to)):offset(to)] }
	inText := 0 // how many of the hashes start no comment
	syntax.Walk(&syntax.File{Stmts: stmts}, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			first, _ := slices.BinarySearch(hashes, offset(n.Pos()))
			end, _ := slices.BinarySearch(hashes, offset(n.End()))
			inText += end - first
		case *syntax.CmdSubst:
			// A shell finds the closing backquote before it reads any quotation marks.
			inside := span(n.Left, n.Right)
			found = found || n.Backquotes && strings.ContainsAny(strings.TrimPrefix(inside, "`"), "`\\#")
		case *syntax.Redirect:
			found = found || n.Hdoc != nil && joinsDelimiter(n.Word.Lit(), span(n.Word.End(), n.Hdoc.End()))
		}
		return !found
	})
	return found || inText != len(hashes)
}

// oddHashes returns where a comment could start that shells would not start, or would end sooner:
// straight after a parenthesis or a continued line, or on a line that is itself continued.
func oddHashes(text string) (hashes []int) {
	start := 0
	for line := range strings.Lines(text) {
		for i := start; i < start+len(line); i++ {
			if text[i] != '#' {
				continue
			}
			before := text[:i]
			opens := before == "" || strings.ContainsAny(before[i-1:], " \t\n;&|(")
			if strings.HasSuffix(before, ")") || strings.HasSuffix(before, "\\\n") || opens && strings.HasSuffix(line, "\\\n") {
				hashes = append(hashes, i)
			}
		}
		start += len(line)
	}
	return hashes
}

// joinsDelimiter reports whether a continued line of a heredoc could make its delimiter, or undo it.
func joinsDelimiter(delimiter, body string) bool {
	body = strings.ReplaceAll(body, "\t", "")
	return delimiter != "" && strings.Contains(body, "\\\n") &&
		(strings.Contains(body+"\n", "\\\n"+delimiter+"\n") || strings.Contains(strings.ReplaceAll(body, "\\\n", ""), "\n"+delimiter+"\n"))
}

func source(text string) io.Reader {
	const tooShortToOverflow = 2048
	if len(text) < tooShortToOverflow {
		return strings.NewReader(text)
	}
	return &shallowReader{strings.NewReader(text)}
}

// shallowReader stops the recursive parser before deep nesting can overflow the stack.
type shallowReader struct{ io.Reader }

func (r *shallowReader) Read(p []byte) (int, error) {
	const framesPerLevel = 64
	if runtime.Callers(MaxDepth*framesPerLevel, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.Reader.Read(p)
}
