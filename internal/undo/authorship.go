package undo

import (
	"context"
	"slices"
	"strconv"
	"time"

	"tyba/internal/api"
	"tyba/internal/checkpoint"
	"tyba/internal/lang"
)

// doubts are the reasons why changes may well be somebody else's.
type doubts struct {
	files map[string]lang.Phrase
	refs  map[checkpoint.RefChange]lang.Phrase
}

func unreported() lang.Phrase {
	return lang.Say("may be your own work: the call did not report its end")
}

func (r *recorded) asAuthor() lang.Phrase {
	return lang.Say("may be the work of call {1}, which ran at the same time", strconv.FormatInt(r.Call, 10))
}

func (r *recorded) overlaps(other *recorded) bool {
	return r.Start.Before(other.End) && r.End.After(other.Start)
}

// isBrieferThan picks the likelier author among two commands.
func (r *recorded) isBrieferThan(other *recorded) bool {
	return r.End.Sub(r.Start) < other.End.Sub(other.Start)
}

// findDoubts also adds notes on whatever cannot be told apart. A command's changes are all that happened while it ran.
func (a Archive) findDoubts(ctx context.Context, s *selection) (doubts, error) {
	others, err := a.concurrent(ctx, s)
	found := doubts{map[string]lang.Phrase{}, map[checkpoint.RefChange]lang.Phrase{}}
	sharing, hasUnnamed := map[*recorded]bool{}, false
	for p, edits := range s.edits {
		for _, e := range edits {
			hasUnnamed = hasUnnamed || !e.Named
			// Bringing back what is gone takes nobody's work.
			if e.Late && e.After.HasContent() {
				found.files[p] = unreported()
			}
			for _, other := range others {
				theirs, shared := sharedEdit(e, other)
				sharing[other] = sharing[other] || shared
				isLikelier := !other.Whole || theirs.Named && !e.Named || theirs.Named == e.Named && other.isBrieferThan(e.of)
				if shared && isLikelier && e.After.HasContent() {
					found.files[p] = other.asAuthor()
				}
			}
		}
	}
	for _, c := range s.changes {
		for _, ref := range c.Refs {
			if ref.Late {
				found.refs[ref] = unreported()
			}
			for _, other := range others {
				if other.overlaps(c) && other.isBrieferThan(c) && other.HasRef(ref) {
					found.refs[ref] = other.asAuthor()
				}
			}
		}
	}
	for _, other := range others {
		if sharing[other] {
			s.notes = append(s.notes, lang.Say("Call {1} of session {2} ran at the same time, and its changes cannot be told apart from these.",
				strconv.FormatInt(other.Call, 10), string(other.decision.Session)))
		}
	}
	if hasUnnamed {
		s.notes = append(s.notes, lang.Say("What you or another program changed while a command ran cannot be told apart from its work."))
	}
	return found, err
}

// sharedEdit returns another call's edit of the same path, if it may be the same event.
func sharedEdit(e edit, other *recorded) (theirs checkpoint.FileChange, shared bool) {
	theirs, found := other.File(e.Path)
	if !found || !e.of.Whole || !other.overlaps(e.of) {
		return theirs, false
	}
	return theirs, !theirs.Before.Same(e.After) && !e.Before.Same(theirs.After)
}

// concurrent returns the changes outside the selection whose calls ran at the same time as one of its commands.
func (a Archive) concurrent(ctx context.Context, s *selection) ([]*recorded, error) {
	// A call that began earlier than this is not looked for.
	const longest = 24 * time.Hour
	var others []api.Decision
	last := slices.MaxFunc(s.changes, func(a, b *recorded) int { return a.End.Compare(b.End) })
	for d, err := range a.History.AllHistory(api.Filter{Changed: true, Since: s.changes[0].Start.Add(-longest), Until: last.End}) {
		if err != nil {
			return nil, err
		}
		isSelected := slices.ContainsFunc(s.changes, func(c *recorded) bool { return c.Call == d.ID })
		overlaps := slices.ContainsFunc(s.changes, func(c *recorded) bool { return c.Whole && d.Time.Before(c.End) && d.Ended.After(c.Start) })
		if overlaps && !isSelected && d.Tool != Tool {
			others = append(others, d)
		}
	}
	return a.load(ctx, others)
}
