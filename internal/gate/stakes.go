package gate

import (
	"context"
	"slices"
	"time"

	"tyba/internal/api"
	"tyba/internal/checkpoint"
	"tyba/internal/lang"
	"tyba/internal/risk"
	"tyba/internal/risk/stakes"
)

const (
	stakesTimeout = 5 * time.Second
	// maxQuestions is how often a person is asked about a call whose stakes keep changing.
	maxQuestions = 3
)

// An assessment is what a person is told of a call's losses.
type assessment struct {
	stakes.Stakes
	// undoable promises a checkpoint of all of them. Undo says so, or why not.
	undoable bool
	undo     []lang.Phrase
}

func (g *Gate) count(ctx context.Context, rest risk.Verdict) stakes.Stakes {
	ctx, cancel := context.WithTimeout(ctx, stakesTimeout)
	defer cancel()
	return g.Classifier.Stakes(ctx, rest)
}

func (g *Gate) assess(ctx context.Context, d *decision, rest risk.Verdict) (a assessment) {
	if !rest.Destroys() || g.Wait == NoWait {
		return a
	}
	a.Stakes = g.count(ctx, rest)
	scope, hasScope := g.scope(d)
	var gaps []checkpoint.Gap
	err := d.checkpointErr
	if hasScope && err == nil && a.Doubt.IsZero() {
		gaps, err = g.Checkpoints.Preview(ctx, scope, a.Paths)
	}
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
		a.undo = describeGaps(scope, gaps)
	case d.promiseFailed:
		a.undo = []lang.Phrase{lang.Say("Cannot all be undone"), lang.Say("the checkpoint could not save all of it")}
	default:
		a.undoable, a.undo = true, []lang.Phrase{lang.Say("Can be undone"), lang.Say("tyba saves what is at stake first")}
	}
	return a
}

// describeGaps names those that have the first one's cause.
func describeGaps(scope checkpoint.Scope, gaps []checkpoint.Gap) []lang.Phrase {
	var names []string
	for _, gap := range gaps {
		if gap.Why == gaps[0].Why {
			names = append(names, checkpoint.Name(scope.Roots, gap.Path, false))
		}
	}
	slices.Sort(names)
	return []lang.Phrase{lang.Say("Cannot all be undone. Not saved: {1}", stakes.Examples(names)), gaps[0].Why.Phrase()}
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
	told, now := d.request.assessment, g.count(ctx, d.request.rest)
	differs := !told.Partial && !slices.Equal(lang.English(told.Phrases), lang.English(now.Phrases))
	switch {
	case differs && d.questions < maxQuestions-1:
		return lang.Say("Asked again: what is at stake has changed.")
	case differs && d.questions < maxQuestions:
		return lang.Say("Asked again: what is at stake keeps changing, and may be more by the time you answer.")
	}
	g.takeCheckpoint(ctx, d)
	if told.undoable && (d.checkpoint == nil || !now.Doubt.IsZero() || len(d.checkpoint.Gaps(now.Paths)) > 0) {
		d.promiseFailed = true
		d.dropCheckpoint()
		return lang.Say("Asked again: the checkpoint that was promised has failed.")
	}
	return again
}
