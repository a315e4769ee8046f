package risk

import (
	"slices"

	"tyba/internal/lang"
	"tyba/internal/risk/effect"
)

// A Span is a range of bytes in a shell command. It is empty for other tools.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// A Finding is one effect of a call, with the colour that the policy gave it.
type Finding struct {
	Level Level `json:"risk"`
	// Rule is the stable name of the policy rule that decided, such as "read-project".
	Rule   string      `json:"rule"`
	Reason lang.Phrase `json:"reason"`
	// Span is the part of the command that has the effect.
	Span Span `json:"span,omitzero"`
	// Grant is what "always" would remember. Only yellow findings can have one.
	Grant Grant `json:"grant,omitempty"`
	// Member is a narrower grant that allows it too, where Grant is a family: "git add" beside "git local".
	Member Grant `json:"-"`
	// Grave marks a red that destroys, reveals a secret or touches a protected branch.
	Grave bool `json:"grave,omitempty"`
}

func (f Finding) answersTo(g Grant) bool { return g.Covers(f.Grant) || g.Covers(f.Member) }

// A Verdict is what the classifier found in a call.
type Verdict struct {
	// Summary says what the call is: its command, its file, its URL.
	Summary string
	// Command is the shell command that spans point into, if the call has one.
	Command  string
	Findings []Finding

	losses []effect.Effect // for [Classifier.Stakes]
}

// Level returns the worst colour found. Green needs proof, so no findings is yellow.
func (v Verdict) Level() Level {
	if len(v.Findings) == 0 {
		return Yellow
	}
	worst := Green
	for _, f := range v.Findings {
		worst = max(worst, f.Level)
	}
	return worst
}

// Decisive returns the findings that explain the verdict, worst first: all that
// are not green, or the green ones when there is nothing else.
func (v Verdict) Decisive() []Finding {
	findings := slices.Clone(v.Findings)
	if v.Level() != Green {
		findings = slices.DeleteFunc(findings, func(f Finding) bool { return f.Level == Green })
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return int(b.Level - a.Level) })
	return findings
}

// Reasons explains the verdict in plain words, worst first and without repeats.
func (v Verdict) Reasons() []lang.Phrase {
	var reasons []lang.Phrase
	seen := map[string]bool{}
	for _, f := range v.Decisive() {
		if text := f.Reason.String(); !seen[text] {
			seen[text] = true
			reasons = append(reasons, f.Reason)
		}
	}
	return reasons
}

// maxGrants is the most that a person can be expected to read before saying "always".
const maxGrants = 20

// Grants returns what "always" would store. It is empty unless that would let the call pass.
func (v Verdict) Grants() []Grant {
	var grants []Grant
	for _, f := range v.Findings {
		if f.Level == Green {
			continue
		}
		if f.Level != Yellow || f.Grant == "" {
			return nil
		}
		grants = append(grants, f.Grant)
	}
	slices.Sort(grants)
	grants = slices.Compact(grants)
	if len(grants) > maxGrants {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(grants), func(g Grant) bool {
		return slices.ContainsFunc(grants, func(wider Grant) bool { return wider != g && wider.Covers(g) })
	})
}

// Given returns the verdict for someone who holds these grants, in which the
// findings that they cover are green, and the grants that it used.
func (v Verdict) Given(held []Grant) (rest Verdict, used []Grant) {
	rest = v
	rest.Findings = slices.Clone(v.Findings)
	for i, f := range rest.Findings {
		if f.Level != Yellow || f.Grant == "" {
			continue
		}
		if at := slices.IndexFunc(held, f.answersTo); at >= 0 {
			rest.Findings[i].Level = Green
			used = append(used, held[at])
		}
	}
	slices.Sort(used)
	return rest, slices.Compact(used)
}
