package gate

import (
	"context"
	"slices"

	"tyba/internal/api"
	"tyba/internal/checkpoint"
	"tyba/internal/lang"
	"tyba/internal/risk"
	"tyba/internal/risk/stakes"
)

// maxQuestions is how often a person is asked about a call whose stakes keep changing.
const maxQuestions = 3

// An assessment is what a person is told of a call's losses.
type assessment struct {
	stakes.Stakes
	// undoable promises a checkpoint of all of them. Undo says so, or why not.
	undoable bool
	undo     []lang.Phrase
}

func (g *Gate) assess(ctx context.Context, d *decision, rest risk.Verdict) (a assessment) {
	if !rest.Destroys() || g.Wait == NoWait {
		return a
	}
	a.Stakes = g.Classifier.Stakes(ctx, rest)
	scope, hasScope := g.scope(d)
	var gaps []checkpoint.Gap
	err := d.checkpointErr
	if hasScope && err == nil && a.Doubt.IsZero() {
		gaps, err = g.Checkpoints.Preview(ctx, scope, toSave(a.Stakes))
	}
	products, gaps := splitProducts(gaps)
	switch {
	case g.Checkpoints == nil:
		a.undo = []lang.Phrase{lang.Say("Cannot be undone"), lang.Say("checkpoints are turned off")}
	case err != nil:
		a.undo = []lang.Phrase{lang.Say("Cannot be undone"), lang.Say("there is no checkpoint ({1})", err.Error())}
	case !a.Doubt.IsZero():
		a.undo = []lang.Phrase{lang.Say("Cannot all be undone"), a.Doubt}
	case !hasScope:
		a.undo = []lang.Phrase{lang.Say("Cannot be undone"), checkpoint.Outside.Phrase()}
	case len(gaps) > 0:
		a.undo = []lang.Phrase{lang.Say("Cannot all be undone. Not saved: {1}", nameGaps(scope, gaps)), gaps[0].Why.Phrase()}
	case d.promiseFailed:
		a.undo = []lang.Phrase{lang.Say("Cannot all be undone"), lang.Say("the checkpoint could not save all of it")}
	case len(products) > 0:
		saves := lang.Say("tyba saves what is at stake first, except build products ({1})", nameGaps(scope, products))
		a.undoable, a.undo = true, []lang.Phrase{lang.Say("Can be undone"), saves}
	default:
		a.undoable, a.undo = true, []lang.Phrase{lang.Say("Can be undone"), lang.Say("tyba saves what is at stake first")}
	}
	return a
}

func toSave(lost stakes.Stakes) checkpoint.Stakes {
	return checkpoint.Stakes{Paths: lost.Paths, Anywhere: lost.Anywhere}
}

// splitProducts sets apart what a build makes again, which breaks no promise.
func splitProducts(gaps []checkpoint.Gap) (products, others []checkpoint.Gap) {
	for _, gap := range gaps {
		if gap.Why == checkpoint.Product {
			products = append(products, gap)
		} else {
			others = append(others, gap)
		}
	}
	return products, others
}

// keepsPromise reports whether a call's checkpoint has all that it would lose.
func (d *decision) keepsPromise(lost stakes.Stakes) bool {
	if d.checkpoint == nil || !lost.Doubt.IsZero() {
		return false
	}
	_, gaps := splitProducts(d.checkpoint.Gaps(toSave(lost)))
	return len(gaps) == 0
}

// nameGaps names those that have the first one's cause.
func nameGaps(scope checkpoint.Scope, gaps []checkpoint.Gap) string {
	var names []string
	for _, gap := range gaps {
		if gap.Why == gaps[0].Why {
			names = append(names, checkpoint.Name(scope.Roots, gap.Path, false))
		}
	}
	return stakes.Examples(names)
}

// prepare takes the checkpoint of a call that is allowed. If what the person was told
// about the call no longer holds, it returns why they have to be asked again.
func (g *Gate) prepare(ctx context.Context, d *decision) (again lang.Phrase) {
	if d.verdict.Level() == api.Green {
		return again // it pays for nothing here
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(g.open, cancel)()
	if d.request == nil || !d.outcome.approved || !d.request.rest.Destroys() {
		g.takeCheckpoint(ctx, d)
		return again
	}
	told, now := d.request.assessment, g.Classifier.Stakes(ctx, d.request.rest)
	differs := !told.Partial && !slices.Equal(lang.English(told.Phrases), lang.English(now.Phrases))
	switch {
	case differs && d.questions < maxQuestions-1:
		return lang.Say("Asked again: what is at stake has changed.")
	case differs && d.questions < maxQuestions:
		return lang.Say("Asked again: what is at stake keeps changing, and may be more by the time you answer.")
	}
	g.takeCheckpoint(ctx, d)
	if told.undoable && !d.keepsPromise(now) {
		d.promiseFailed = true
		d.dropCheckpoint()
		return lang.Say("Asked again: the checkpoint that was promised has failed.")
	}
	return again
}
