package web

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"tyba/internal/api"
	"tyba/internal/display"
)

// sketch writes lines out with their marks.
func sketch(lines []line) string {
	var out strings.Builder
	for _, l := range lines {
		fmt.Fprintf(&out, "%s|", l.Kind)
		for _, s := range l.Spans {
			switch {
			case s.Spelled:
				fmt.Fprintf(&out, "<%s>", s.Text)
			case s.Changed:
				fmt.Fprintf(&out, "[%s]", s.Text)
			case s.Risk != 0:
				fmt.Fprintf(&out, "%s(%s)", s.Risk, s.Text)
			default:
				out.WriteString(s.Text)
			}
		}
		out.WriteString("\n")
	}
	return out.String()
}

func TestLinesCarryTheirMarks(t *testing.T) {
	finding := func(level api.Level, start, end int) api.Finding {
		return api.Finding{Level: level, Span: api.Span{Start: start, End: end}}
	}
	for want, r := range map[string]api.Request{
		"command|ls; yellow(make )red(a)\ncommand|\ncommand|red(b)\n": {
			Command: "ls; make a\n\nb", Findings: []api.Finding{finding(api.Green, 0, 2), finding(api.Red, 9, 99), finding(api.Yellow, 4, 13)},
		},
		`command|echo \x1b <\x1b\u202e>é<\xff\r>` + "\n": {Command: "echo \\x1b \x1b\u202eé\xff\r\n"},
		"summary|a.go\nhunk|@@ -1 +1 @@\nremoved|-name = \"caf[é]\"\nadded|+name = \"caf[è]\"\n| end\n": {
			Summary: "a.go", Diff: "--- a.go\n+++ a.go\n@@ -1 +1 @@\n-name = \"café\"\n+name = \"cafè\"\n end\n",
		},
		"removed|-nothing alike\nadded|+in these two\n":  {Diff: "-nothing alike\n+in these two\n"},
		"removed|-one line\nadded|+one lime\nadded|+\n":  {Diff: "-one line\n+one lime\n+\n"},
		"summary|search\n|{\n|  \"query\": \"-x\"\n|}\n": {Summary: "search", Arguments: "{\n  \"query\": \"-x\"\n}"},
	} {
		if got := sketch(linesOf(r)); got != want {
			t.Errorf("%+v gives\n%swant\n%s", r, got, want)
		}
	}
}

func TestAHugeLineComesInPieces(t *testing.T) {
	command := "a" + strings.Repeat("日", 5000) + strings.Repeat("a\x1b", 5000)
	var got strings.Builder
	for i, l := range linesOf(api.Request{Command: command}) {
		text := strings.Join(each(l.Spans, func(s span) string { return s.Text }), "")
		if got.WriteString(text); len(text) > 5000 || len(l.Spans) > 100 || !utf8.ValidString(text) || l.Continued != (i > 0) {
			t.Fatalf("piece %d is %+v", i, l)
		}
	}
	if got.String() != display.Text(command) {
		t.Error("the pieces are not the command")
	}
}

func TestLinesLoseAndHideNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"same start ", "a", "é", "è", "日", "\u202e", "\x1b", "\xc3", "\xa9", "\t", "\r", "\n", "\n-", "\n+"}
	for range 3000 {
		var text string
		for range random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		text = "-same start " + text + "\n+same start " + pieces[random.IntN(len(pieces))] + text + "\n"
		start := random.IntN(len(text))
		findings := []api.Finding{{Level: api.Red, Span: api.Span{Start: start, End: start + random.IntN(9)}}}
		for _, r := range []api.Request{{Command: text, Findings: findings}, {Diff: text}, {Arguments: text}} {
			var got strings.Builder
			for _, l := range linesOf(r) {
				got.WriteString(strings.Join(each(l.Spans, func(s span) string { return s.Text }), "") + "\n")
			}
			if got.String() != display.Text(text) {
				t.Fatalf("%+v is shown as %q", r, got.String())
			}
		}
	}
}
