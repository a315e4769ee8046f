package risk

import (
	"strings"

	"tyba/internal/api"
	"tyba/internal/grant"
	"tyba/internal/lang"
)

// maxFindings is far more than a person reads.
const maxFindings = 1000

// findings are those of one call, without repeats. Beyond [maxFindings] they take only
// those of a new kind, which is all that the colour and the grants depend on.
type findings struct {
	list  []api.Finding
	seen  map[findingKey]bool
	kinds map[findingKind]bool
}

type findingKind struct {
	level                api.Level
	rule                 string
	grant, member, wider grant.Grant
}

type findingKey struct {
	findingKind
	reason, subject string
	span            api.Span
}

func newFindings() findings {
	return findings{seen: map[findingKey]bool{}, kinds: map[findingKind]bool{}}
}

func (all *findings) add(f api.Finding) {
	if len(all.kinds) >= maxFindings && (!f.Grant.IsZero() || !f.Wider.IsZero()) {
		f = api.Finding{Level: f.Level, Rule: "too-complex", Reason: lang.Say("is too large or too deeply nested to analyse"), Span: f.Span}
	}
	kind := findingKind{f.Level, f.Rule, f.Grant, f.Member, f.Wider}
	if len(all.list) >= maxFindings && all.kinds[kind] {
		return
	}
	key := findingKey{kind, f.Reason.Format, strings.Join(f.Reason.Args, " "), f.Span}
	if !all.seen[key] {
		all.seen[key], all.kinds[kind] = true, true
		all.list = append(all.list, f)
	}
}
