package request

import (
	"cmp"
	"slices"
	"strings"

	"tyba/internal/display"
	"tyba/internal/gate"
	"tyba/internal/lang"
	"tyba/internal/risk"
	"tyba/internal/tui/look"
)

// endless is more rows than any page has.
const endless = 1 << 30

// A page is the body of a request: the call, which scrolls, over the notes on
// it, which stay in sight however long the call is.
type page struct {
	call, notes []block

	width              int
	callRows, noteRows []row

	rows   []row // what scrolls
	pinned []string
	window int
	top    int
}

func newPage(r gate.Request, l lang.Language) page {
	return page{call: callBlocks(r, l), notes: noteBlocks(r, l)}
}

func callBlocks(r gate.Request, l lang.Language) []block {
	place := look.Place(r.Host, cmp.Or(r.Cwd, r.Project))
	if r.Branch != "" {
		place = l.Say("{1} on branch {2}", place, r.Branch)
	}
	blocks := []block{{text: display.Line(place), style: look.Faint}, {}}
	if r.Command != "" {
		blocks = append(blocks, commandBlock(r.Command, r.Findings))
	} else {
		blocks = append(blocks, block{text: visible(r.Summary), style: look.Bold, gutter: "  ", wrapMark: true})
	}
	if r.Diff != "" {
		blocks = append(blocks, block{text: visible(hunks(r.Diff)), gutter: "  ", wrapMark: true, diff: true})
	}
	if r.Arguments != "" {
		blocks = append(blocks, block{text: visible(r.Arguments), gutter: "  ", wrapMark: true})
	}
	return blocks
}

// hunks drops the heading of a diff that changes one file in place, which the summary names already.
func hunks(diff string) string {
	lines := strings.SplitN(diff, "\n", 3)
	if len(lines) < 3 || strings.Contains(lines[2], "\n+++ ") {
		return diff
	}
	if from, ok := strings.CutPrefix(lines[0], "--- "); ok && lines[1] == "+++ "+from {
		return lines[2]
	}
	return diff
}

// commandBlock marks each byte of the command with the worst finding that covers it.
func commandBlock(command string, findings []risk.Finding) block {
	levels := make([]uint8, len(command))
	for _, f := range findings {
		for i := max(f.Span.Start, 0); i < min(f.Span.End, len(command)); i++ {
			levels[i] = max(levels[i], uint8(f.Level))
		}
	}
	var (
		text  []byte
		marks []mark
		start int
	)
	flush := func(end int) {
		text = append(text, visible(command[start:end])...)
		marks = append(marks, mark{end: len(text), level: risk.Level(levels[start])})
		start = end
	}
	for i := range command {
		if levels[i] != levels[start] {
			flush(i)
		}
	}
	flush(len(command))
	return block{text: string(text), marks: marks, gutter: look.Faint.Of("$ "), wrapMark: true}
}

func noteBlocks(r gate.Request, l lang.Language) []block {
	blocks := []block{{}}
	seen := map[string]bool{}
	add := func(gutter, text string, style look.Style) {
		if !seen[text] {
			seen[text] = true
			blocks = append(blocks, block{gutter: gutter, text: display.Line(text), style: style})
		}
	}
	for _, f := range r.Findings {
		bullet := "• "
		if f.Level >= risk.Red {
			bullet = "! "
		}
		add(look.Tint(f.Level).Of(bullet), l.Render(f.Reason), look.Plain)
	}
	if len(r.Findings) == 0 {
		for _, reason := range r.Reasons {
			add(look.Tint(r.Risk).Of("• "), reason, look.Plain)
		}
	}
	for _, stake := range r.Stakes {
		add(look.Alarm.Of("✗ "), l.Say("At stake: {1}", l.Render(stake)), look.Alarm)
	}
	for _, grant := range r.Grants {
		add(look.Good.Of("+ "), l.Say("“Always” allows: {1}", l.Render(grant.Describe())), look.Plain)
	}
	return blocks
}

// fit lays the page out in at most height lines.
func (p *page) fit(width, height int) {
	if width != p.width {
		p.width, p.noteRows = width, wrap(p.notes, width)
		// One list holds both, so that the notes can scroll too without a copy of a huge call.
		call := wrap(p.call, width)
		p.callRows = append(call, p.noteRows...)[:len(call)]
	}
	height = max(height, 1)
	p.rows, p.pinned = p.callRows, draw(p.noteRows[:min(len(p.noteRows), height)])
	if room := max(height-len(p.callRows), height/2); len(p.noteRows) > room {
		// Too many to pin: the first stay, and all of them follow the call.
		p.rows, p.pinned = p.callRows[:len(p.callRows)+len(p.noteRows)], p.pinned[:room]
		if room > 2 {
			p.pinned[room-1] = "  …"
		}
	}
	p.window = min(height-len(p.pinned), len(p.rows))
	p.scroll(0)
}

// scroll moves by rows, and reports whether the page is long enough to scroll at all.
func (p *page) scroll(rows int) bool {
	last := len(p.rows) - p.window
	p.top = max(min(p.top+rows, last), 0)
	return last > 0
}

func (p *page) hidden() (above, below int) { return p.top, len(p.rows) - p.window - p.top }

func (p *page) view() []string {
	return slices.Concat(draw(p.rows[p.top:p.top+p.window]), p.pinned)
}
