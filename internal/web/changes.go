package web

import (
	"cmp"
	"net/http"
	"strings"

	"tyba/internal/api"
	"tyba/internal/describe"
	"tyba/internal/display"
	"tyba/internal/lang"
)

func selectionOf(r *http.Request) api.Selection {
	return api.Selection{ID: api.ChangeID(r.PathValue("id"))}
}

type itemRow struct {
	Verb string `json:"verb"`
	Name string `json:"name"`
	Note string `json:"note"`
	// Risky marks a step that needs Overwrite, and Lost what cannot be taken back.
	Risky bool `json:"risky"`
	Lost  bool `json:"lost"`
}

func (v view) item(item api.Item) itemRow {
	return itemRow{
		Verb: brief(describe.Verb(v.Language, item.Action)), Name: display.Line(item.Name), Note: display.Line(describe.ItemNote(v.Language, item)),
		Risky: item.Risky, Lost: item.NotSaved || item.Action == api.Skip,
	}
}

type diffSheet struct {
	Items []itemRow `json:"items"`
	Notes []string  `json:"notes"`
	Lines []line    `json:"lines"`
}

func (in *inbox) diff(r *http.Request) (diffSheet, error) {
	diff, err := in.client.Diff(r.Context(), selectionOf(r))
	diff = diff.Abridged()
	return diffSheet{
		Items: each(diff.Items, in.view.item),
		Notes: each(diff.Notes, func(note lang.Phrase) string { return display.Line(in.view.Render(note)) }),
		Lines: fold(diffLines(strings.ReplaceAll(string(diff.Patch), "\r\n", "\n"))),
	}, err
}

type planSheet struct {
	Title string    `json:"title"`
	Items []itemRow `json:"items"`
	Notes []string  `json:"notes"`
	Safe  int       `json:"safe"`
	Risky int       `json:"risky"`
	// Digest is not for showing: it is what the page sends back to have the plan carried out.
	Digest string `json:"digest"`
}

func (in *inbox) plan(r *http.Request) (planSheet, error) {
	selection, v := selectionOf(r), in.view
	plan, err := in.client.Undo(r.Context(), api.Undo{Selection: selection})
	return planSheet{
		Title: v.Say("Undo {1}", brief(cmp.Or(plan.Subject, v.Say("session {1}", string(selection.ID))))),
		Items: each(plan.Items, v.item), Notes: each(describe.PlanNotes(v.Language, plan), display.Line),
		Safe: plan.Safe, Risky: plan.Risky, Digest: plan.Digest,
	}, err
}

type confirmedPlan struct {
	Digest    string `json:"digest"`
	Overwrite bool   `json:"overwrite"`
}

func (in *inbox) undo(r *http.Request, confirmed confirmedPlan) (receipt, error) {
	if confirmed.Digest == "" {
		return receipt{}, failure{http.StatusBadRequest, `an undo needs the "digest" of its plan`}
	}
	done, err := in.client.Undo(r.Context(), api.Undo{Selection: selectionOf(r), Plan: confirmed.Digest, Overwrite: confirmed.Overwrite, Via: "web"})
	return receipt{display.Line(describe.Undone(in.view.Language, done, confirmed.Overwrite))}, err
}
