package doctor

import (
	"fmt"
	"time"

	"tyba/internal/store"
)

// Repaired reports what a repair has saved and lost. The salvage is nil if there was no damage.
func Repaired(salvage *store.Salvage) Report {
	findings := []Finding{Good("it is not damaged, so nothing was changed")}
	if salvage != nil {
		findings = describeSalvage(*salvage)
	}
	for i := range findings {
		findings[i].Check = historyCheck
	}
	return Report{OK: true, Findings: findings}
}

func describeSalvage(s store.Salvage) []Finding {
	decisions := describeTally("decisions", s.Decisions, "nothing can bring them back but a backup")
	if s.Decisions.Lost > 0 {
		decisions.Message += "\nthe lost ones date from " + s.LostFrom.Format(time.DateTime) +
			" to " + s.LostUntil.Format(time.DateTime)
	}
	return []Finding{
		Good("it is repaired; the damaged file is kept as %s, which you can delete", s.Kept),
		decisions,
		describeTally("grants", s.Grants, "give those that you miss again, with `tyba grants add`"),
		describeTally("allowed variables", s.Variables, "allow those that you miss again, with `tyba env allow`"),
		describeTally("answers about a repository's config", s.Consents, "the next launch in each project asks again"),
	}
}

func describeTally(what string, t store.Tally, remedy string) Finding {
	lost := fmt.Sprintf("%d lost", t.Lost)
	switch {
	case t.Lost == 0 && !t.Uncounted:
		return Good("%s: %d saved, none lost", what, t.Saved)
	case t.Lost == 0:
		lost = "an unknown number lost"
	case t.Uncounted:
		lost = "at least " + lost
	}
	return Finding{Status: Warning, Message: fmt.Sprintf("%s: %d saved, %s", what, t.Saved, lost), Remedy: remedy}
}
