package describe

import (
	"strconv"
	"strings"

	"tyba/internal/api"
	"tyba/internal/lang"
)

// Changed says in a line what a call did to the project, or "" if it did nothing.
func Changed(l lang.Language, c api.Change) string {
	const shown = 3
	names := append([]string{}, c.Changed[:min(len(c.Changed), shown)]...)
	if more := c.ChangedCount - len(names); more > 0 {
		names = append(names, l.Say("{1} more", strconv.Itoa(more)))
	}
	for _, orphan := range c.Orphaned[:min(len(c.Orphaned), shown)] {
		names = append(names, orphan.Ref)
	}
	switch {
	case len(names) > 0:
		return l.Say("changed: {1}", strings.Join(names, ", "))
	case c.CheckpointError != "":
		return l.Say("there is no checkpoint ({1})", c.CheckpointError)
	}
	return ""
}

// Verb says what has happened to an item, or will.
func Verb(l lang.Language, action api.Action) string {
	switch action {
	case api.Added:
		return l.Say("added")
	case api.Modified:
		return l.Say("modified")
	case api.Deleted:
		return l.Say("deleted")
	case api.Restore:
		return l.Say("restore")
	case api.Merge:
		return l.Say("merge")
	case api.Remove:
		return l.Say("remove")
	case api.Skip:
		return l.Say("cannot undo")
	}
	return string(action)
}

// ItemNote says what is particular about an item, or "".
func ItemNote(l lang.Language, item api.Item) string {
	switch note := l.Render(item.Note); {
	case item.NotSaved && note == "":
		return l.Say("not saved")
	case item.NotSaved:
		return l.Say("not saved") + ": " + note
	default:
		return note
	}
}

// PlanNotes returns what follows a plan's items.
func PlanNotes(l lang.Language, p api.Plan) (notes []string) {
	if more := p.Total - len(p.Items); more > 0 {
		notes = append(notes, l.Say("{1} more", strconv.Itoa(more)))
	}
	for _, note := range p.Notes {
		notes = append(notes, l.Render(note))
	}
	if p.Total == 0 {
		notes = append(notes, l.Say("There is nothing to undo: it is all as it was before."))
	}
	return notes
}

// Undone says what an undo has done.
func Undone(l lang.Language, p api.Plan, overwrite bool) string {
	done := l.Say("Undone. `tyba undo {1}` takes this back.", string(p.Done))
	if p.Risky > 0 && !overwrite {
		done += " " + l.Say("Files left as they are: {1}.", strconv.Itoa(p.Risky))
	}
	if skipped := p.Total - p.Safe - p.Risky; skipped > 0 {
		done += " " + l.Say("Not brought back: {1}.", strconv.Itoa(skipped))
	}
	return done
}
