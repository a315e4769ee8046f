package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"tyba/internal/api"
	"tyba/internal/display"
	"tyba/internal/lang"
	"tyba/internal/risk"
	"tyba/internal/tui/look"
)

// A checkPart is one simple command of a script, with its own verdict.
type checkPart struct {
	Text string `json:"text"`
	api.Span
	Risk    api.Level `json:"risk"`
	Reasons []string  `json:"reasons"`
	Rules   []string  `json:"rules"`
}

func partsOf(verdict risk.Verdict) (parts []checkPart) {
	bySpan := map[api.Span][]api.Finding{}
	for _, f := range verdict.Findings {
		bySpan[f.Span] = append(bySpan[f.Span], f)
	}
	outerFirst := func(a, b api.Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) }
	for _, span := range slices.SortedFunc(maps.Keys(bySpan), outerFirst) {
		own := risk.Verdict{Findings: bySpan[span]}
		part := checkPart{Text: verdict.Command[span.Start:span.End], Span: span, Risk: own.Level(), Reasons: lang.English(own.Reasons())}
		for _, f := range own.Decisive() {
			if !slices.Contains(part.Rules, f.Rule) {
				part.Rules = append(part.Rules, f.Rule)
			}
		}
		parts = append(parts, part)
	}
	return parts
}

// printVerdict writes a verdict for a person: its colour, each part with its reasons, and what "always" would do.
func printVerdict(app *app, verdict risk.Verdict, stakes []lang.Phrase) error {
	coloured := isTerminal(app.out) && app.getenv("NO_COLOR") == ""
	tint := func(level api.Level, format string) string {
		if coloured {
			return look.Tint(level).Of(fmt.Sprintf(format, level))
		}
		return fmt.Sprintf(format, level)
	}
	outcomes := [...]string{
		api.Green: "runs at once", api.Yellow: "asks, unless granted", api.Red: "always asks", api.Refused: "is denied without asking",
	}
	outcome := outcomes[verdict.Level()]
	if verdict.Level() == api.Yellow && len(verdict.Grants()) == 0 {
		outcome = "asks every time, since no grant covers it"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n\n", tint(verdict.Level(), "%s"), outcome)
	for _, part := range partsOf(verdict) {
		fmt.Fprintf(&text, "  %s %s\n", tint(part.Risk, "%-7s"), display.Line(display.Clip(part.Text, 200)))
		for _, reason := range part.Reasons {
			fmt.Fprintf(&text, "            %s\n", display.Line(reason))
		}
	}
	if len(stakes) > 0 {
		text.WriteString("\nAt stake:\n")
	}
	for _, stake := range stakes {
		fmt.Fprintf(&text, "  %s\n", display.Line(stake.String()))
	}
	if len(verdict.Grants()) > 0 {
		text.WriteString("\n“Always” would grant:\n")
	}
	for _, g := range verdict.Grants() {
		fmt.Fprintf(&text, "  %s\n", display.Line(fmt.Sprintf("%s: %s", g, g.Describe())))
	}
	_, err := io.WriteString(app.out, text.String())
	return err
}
