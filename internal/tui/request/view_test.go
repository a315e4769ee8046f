package request

import (
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"tyba/internal/api"
	"tyba/internal/grant"
	"tyba/internal/lang"
	"tyba/internal/tui/look"
)

func TestViewShows(t *testing.T) {
	edit := api.Request{ID: "3", Risk: api.Yellow, Tool: "Edit", Summary: "main.go", Diff: "@@ -1 +1 @@\n-old\n+new\n"}
	mcp := api.Request{ID: "4", Risk: api.Yellow, Tool: "mcp__db__query", Arguments: "{\n  \"sql\": \"a\u202eb\"\n}"}
	for _, tt := range []struct {
		request      api.Request
		want, absent []string
	}{
		{yellow, []string{"YELLOW", "claude", "shop", "/srv/shop/api", "fix", "$ ls && go test ./...", "runs tests", "“Always” allows", "always in this session"}, []string{"▼"}},
		{grave, []string{"RED", "At stake: 3 files"}, []string{"lways"}},
		{edit, []string{"main.go", "-old", "+new"}, nil},
		{mcp, []string{"mcp__db__query", `"sql": "a\u202eb"`}, nil},
	} {
		screen := facing(tt.request).screen()
		for _, text := range tt.want {
			if !strings.Contains(screen, text) {
				t.Errorf("%q is missing from\n%s", text, screen)
			}
		}
		for _, text := range tt.absent {
			if strings.Contains(screen, text) {
				t.Errorf("%q is in\n%s", text, screen)
			}
		}
	}
}

func TestCauseIsMarked(t *testing.T) {
	request := yellow
	request.Command = "\x1b é; " + "go test" + "; ls"
	request.Findings = []api.Finding{{Level: api.Yellow, Span: api.Span{Start: 6, End: 13}}}
	want := `\x1b é; ` + look.Caution.Underlined().Of("go test") + "; ls"
	if view := facing(request).View(); !strings.Contains(view, want) {
		t.Errorf("%q is missing from %q", want, view)
	}
}

func TestTailIsSeenOrAnnounced(t *testing.T) {
	for _, padding := range []string{" ", "\n", "\t", "\r", "\u00a0", "界", "\u200b", "❤️", "e\u0301"} {
		request := yellow
		request.Command = "ls" + strings.Repeat(padding, 3000) + "\ntail"
		p := facing(request)
		if screen := p.screen(); !strings.Contains(screen, "▼ lines below") || !strings.Contains(screen, "runs tests") {
			t.Errorf("padded with %q:\n%s", padding, screen)
		}
		p.send("\x1b[F")
		if screen := p.screen(); !strings.Contains(screen, "tail") || strings.Contains(screen, "▼") {
			t.Errorf("padded with %q, at the end:\n%s", padding, screen)
		}
	}
}

func TestNothingIsAnnouncedWhenAllIsInSight(t *testing.T) {
	p := facing(grave)
	p.SetSize(80, strings.Count(p.View(), "\n"))
	if screen := p.screen(); strings.Contains(screen, "▼") || !strings.Contains(screen, "At stake") {
		t.Errorf("one line short:\n%s", screen)
	}
}

func TestAnyTextFitsAndStaysText(t *testing.T) {
	style := regexp.MustCompile("\x1b\\[[0-9;]*m")
	pieces := []string{"a", "word ", "\n", "\t", "\x1b[2J", "\x1b]52;c;eA==\a", "\u202e", "\x9b", "界", "👍🏽", "\r"}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60), func(s []string) string { return strings.Join(s, "") })
	rapid.Check(t, func(t *rapid.T) {
		s := text.Draw(t, "text")
		span := api.Span{Start: rapid.IntRange(-1, 99).Draw(t, "start"), End: rapid.IntRange(-1, 999).Draw(t, "end")}
		p := facing(api.Request{
			ID: "1", Risk: api.Red, Tool: s, Summary: s, Agent: s, Project: s, Branch: s, Cwd: s, Command: s, Diff: s, Arguments: s,
			Findings: []api.Finding{{Level: api.Red, Reason: lang.Phrase{Format: s}, Span: span}},
			Stakes:   []lang.Phrase{{Format: s}}, Grants: []grant.Grant{grant.Parse(s)},
		})
		width, height := rapid.IntRange(0, 100).Draw(t, "width"), rapid.IntRange(1, 40).Draw(t, "height")
		p.SetSize(width, height)
		p.send(strings.Repeat("\x1b[6~", rapid.IntRange(0, 5).Draw(t, "pages")))
		lines := strings.Split(style.ReplaceAllString(p.View(), ""), "\n")
		for _, line := range lines {
			if len(lines) > height || ansi.StringWidth(line) > width || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) {
				t.Fatalf("%d lines, with %q", len(lines), line)
			}
		}
	})
}

func TestWrappingLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := visible(rapid.StringOf(rapid.SampledFrom([]rune("ab  \n界\u0301❤\ufe0f"))).Draw(t, "text"))
		width := rapid.IntRange(4, 20).Draw(t, "width")
		var joined strings.Builder
		for _, line := range draw(wrap([]block{{text: text}}, width)) {
			if joined.WriteString(line); ansi.StringWidth(line) > width {
				t.Fatalf("%q is too wide", line)
			}
		}
		if joined.String() != strings.ReplaceAll(text, "\n", "") {
			t.Fatalf("wrapped as %q", joined.String())
		}
	})
}

func BenchmarkTenMegabyteDiff(b *testing.B) {
	const line = "+\tresult = append(result, transform(item, \"ação\"))\n"
	request := api.Request{ID: "1", Risk: api.Yellow, Diff: strings.Repeat(line, 10<<20/len(line))}
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			facing(request).View()
		}
	})
	b.Run("scroll", func(b *testing.B) {
		p := facing(request)
		for p.View(); b.Loop(); p.View() {
			p.send("\x1b[6~")
		}
	})
}
