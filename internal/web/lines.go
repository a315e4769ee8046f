package web

import (
	"slices"
	"strings"
	"unicode/utf8"

	"tyba/internal/api"
	"tyba/internal/describe"
	"tyba/internal/display"
)

// A line is one line of a call's text. The page draws them as they come into sight.
type line struct {
	Kind  describe.LineKind `json:"kind,omitempty"`
	Spans []span            `json:"spans,omitempty"`
	// Continued marks a further piece of a line that is too long to draw at once.
	Continued bool `json:"continued,omitempty"`
}

// The kinds of line beside those of a diff.
const (
	commandLine describe.LineKind = "command"
	summaryLine describe.LineKind = "summary"
)

type span struct {
	Text string `json:"text"`
	// Risk marks a part of a command that caused the question.
	Risk api.Level `json:"risk,omitzero"`
	// Changed marks where a line of a diff departs from its counterpart.
	Changed bool `json:"changed,omitempty"`
	// Spelled marks text that stands for characters which cannot be seen.
	Spelled bool `json:"spelled,omitempty"`
}

func linesOf(r api.Request) []line {
	var lines []line
	if r.Command == "" {
		lines = breakLines(summaryLine, span{Text: r.Summary})
	} else {
		lines = breakLines(commandLine, each(describe.Command(r.Command, r.Findings), func(part describe.Part) span {
			if part.Level <= api.Green {
				return span{Text: part.Text}
			}
			return span{Text: part.Text, Risk: part.Level}
		})...)
	}
	return fold(slices.Concat(lines, diffLines(describe.Hunks(r.Diff)), breakLines(describe.Unchanged, span{Text: r.Arguments})))
}

// fold cuts huge lines into pieces, so that no call can freeze the page.
func fold(lines []line) []line {
	const maxBytes, maxSpans = 4 << 10, 100
	folded := make([]line, 0, len(lines))
	for _, whole := range lines {
		piece, room := line{Kind: whole.Kind}, maxBytes
		for _, s := range whole.Spans {
			for rest := s.Text; rest != ""; {
				if room <= 0 || len(piece.Spans) == maxSpans {
					folded, piece, room = append(folded, piece), line{Kind: whole.Kind, Continued: true}, maxBytes
				}
				end := wholeTo(rest, min(room, len(rest)))
				s.Text, rest, room = rest[:end], rest[end:], room-end
				piece.Spans = append(piece.Spans, s)
			}
		}
		folded = append(folded, piece)
	}
	return folded
}

// wholeTo moves an offset in text on to the end of the character that it is in.
func wholeTo(text string, offset int) int {
	for offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset++
	}
	return offset
}

// breakLines sets spans in lines of one kind.
func breakLines(kind describe.LineKind, spans ...span) (lines []line) {
	open := false
	for _, s := range spans {
		for text := range strings.Lines(s.Text) {
			if !open {
				lines = append(lines, line{Kind: kind})
			}
			var ended bool
			s.Text, ended = strings.CutSuffix(text, "\n")
			lines[len(lines)-1].add(s)
			open = !ended
		}
	}
	return lines
}

// add appends a span, with what cannot be seen spelled out in spans of its own.
func (l *line) add(s span) {
	if s.Text != "" && display.Text(s.Text) == s.Text {
		l.Spans = append(l.Spans, s)
		return
	}
	for rest := s.Text; rest != ""; {
		end := 0
		for end < len(rest) {
			_, size := utf8.DecodeRuneInString(rest[end:])
			character := rest[end : end+size]
			hidden := display.Text(character) != character
			if end > 0 && hidden != s.Spelled {
				break
			}
			end, s.Spelled = end+size, hidden
		}
		s.Text, rest = display.Text(rest[:end]), rest[end:]
		l.Spans = append(l.Spans, s)
	}
}
