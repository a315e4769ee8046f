package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// disputes are the places where a shell might end a comment, a backquote or a heredoc somewhere else than the parser did.
type disputes struct {
	text     string
	possible bool
	hashes   []int
	// inText is how many of the hashes start no comment.
	inText int
	seen   bool
}

func disputesIn(text string) *disputes {
	hashes := oddHashes(text)
	return &disputes{text: text, hashes: hashes, possible: len(hashes) > 0 || strings.Contains(text, "`") || strings.Contains(text, "\\\n")}
}

func (d *disputes) found() bool { return d.seen || d.inText != len(d.hashes) }

func (d *disputes) examine(stmt *syntax.Stmt) {
	if !d.possible {
		return
	}
	offset := func(at syntax.Pos) int { return min(int(at.Offset()), len(d.text)) }
	span := func(from, to syntax.Pos) string { return d.text[min(offset(from), offset(to)):offset(to)] }
	syntax.Walk(stmt, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			first, _ := slices.BinarySearch(d.hashes, offset(n.Pos()))
			end, _ := slices.BinarySearch(d.hashes, offset(n.End()))
			d.inText += end - first
		case *syntax.CmdSubst:
			// A shell finds the closing backquote before it reads any quotation marks.
			inside := span(n.Left, n.Right)
			d.seen = d.seen || n.Backquotes && strings.ContainsAny(strings.TrimPrefix(inside, "`"), "`\\#")
		case *syntax.Redirect:
			d.seen = d.seen || n.Hdoc != nil && joinsDelimiter(n.Word.Lit(), span(n.Word.End(), n.Hdoc.End()))
		}
		return !d.seen
	})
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
