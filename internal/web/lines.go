package web

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"tyba/internal/describe"
	"tyba/internal/display"
	"tyba/internal/gate"
	"tyba/internal/risk"
)

// A line is one line of a call's text. The page draws them as they come into sight.
type line struct {
	Kind  describe.LineKind `json:"kind,omitempty"`
	Spans []span            `json:"spans,omitempty"`
}

// The kinds of line beside those of a diff.
const (
	commandLine describe.LineKind = "command"
	summaryLine describe.LineKind = "summary"
)

type span struct {
	Text string `json:"text"`
	// Risk marks a part of a command that caused the question.
	Risk risk.Level `json:"risk,omitzero"`
	// Changed marks where a line of a diff departs from its counterpart.
	Changed bool `json:"changed,omitempty"`
	// Spelled marks text that stands for characters which cannot be seen.
	Spelled bool `json:"spelled,omitempty"`
}

func linesOf(r gate.Request) []line {
	var lines []line
	if r.Command == "" {
		lines = breakLines(summaryLine, span{Text: r.Summary})
	} else {
		lines = breakLines(commandLine, each(describe.Command(r.Command, r.Findings), func(part describe.Part) span {
			if part.Level <= risk.Green {
				return span{Text: part.Text}
			}
			return span{Text: part.Text, Risk: part.Level}
		})...)
	}
	return slices.Concat(lines, diffLines(describe.Hunks(r.Diff)), breakLines(describe.Unchanged, span{Text: r.Arguments}))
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

func diffLines(diff string) []line {
	var texts []string
	for text := range strings.Lines(diff) {
		texts = append(texts, strings.TrimSuffix(text, "\n"))
	}
	others := counterparts(texts)
	lines := make([]line, len(texts))
	for i, text := range texts {
		lines[i].Kind = describe.DiffLine(text)
		start, end := departure(text, cmp.Or(others[i], text))
		lines[i].add(span{Text: text[:start]})
		lines[i].add(span{Text: text[start:end], Changed: true})
		lines[i].add(span{Text: text[end:]})
	}
	return lines
}

// counterparts pairs removed lines with those that follow in their place, where there are as many of each.
func counterparts(texts []string) []string {
	count := func(from int, kind describe.LineKind) (n int) {
		for from+n < len(texts) && describe.DiffLine(texts[from+n]) == kind {
			n++
		}
		return n
	}
	others := make([]string, len(texts))
	for at := 0; at < len(texts); {
		removed := count(at, describe.Removed)
		if removed > 0 && count(at+removed, describe.Added) == removed {
			copy(others[at:], texts[at+removed:at+2*removed])
			copy(others[at+removed:], texts[at:at+removed])
		}
		at += max(removed, 1)
	}
	return others
}

// departure returns the part of a diff's line that lies between what it shares with
// another at either end. It is empty if they share too little for that to help.
func departure(text, other string) (start, end int) {
	shortest, tail := min(len(text), len(other)), 0
	for start = min(1, shortest); start < shortest && text[start] == other[start]; {
		start++
	}
	for start+tail < shortest && text[len(text)-1-tail] == other[len(other)-1-tail] {
		tail++
	}
	if start+tail <= shortest/3+1 {
		return 0, 0
	}
	for start > 0 && start < len(text) && !utf8.RuneStart(text[start]) {
		start--
	}
	for end = len(text) - tail; end < len(text) && !utf8.RuneStart(text[end]); {
		end++
	}
	return start, end
}
