// Package undo shows and takes back the changes that package checkpoint has recorded.
package undo

import (
	"context"
	"errors"
	"fmt"

	"tyba/internal/api"
	"tyba/internal/checkpoint"
	"tyba/internal/git"
	"tyba/internal/person"
	"tyba/internal/store"
)

// An Archive is the history together with the stores that it names.
type Archive struct {
	History *store.Store
	// Dir has the stores.
	Dir    string
	Limits checkpoint.Limits
	Git    func() git.Program
}

// Tool is what the history calls an undo.
const Tool = "undo"

var errChanged = errors.New("it changed during the undo")

// Undo returns the plan, and carries it out if it is the one that the person has seen.
// It also returns the paths that it has changed, which it may have done although it fails.
func (a Archive) Undo(ctx context.Context, by person.Verified, asked api.Undo) (described api.Plan, changed []string, err error) {
	if err := by.Err(); err != nil {
		return described, nil, err
	}
	p, err := a.plan(ctx, asked.Selection)
	if err != nil {
		return described, nil, err
	}
	defer p.tree.Close()
	described = p.describe()
	switch {
	case asked.Plan == "":
		return described, nil, nil
	case asked.Plan != described.Digest:
		return described, nil, errors.New("the files have changed since the plan was shown, so nothing was undone\nask for it again")
	case !p.choose(asked.Overwrite):
		return described, nil, nil
	}
	// Half an undo is safe, but nobody wants one for a closed window.
	ctx = context.WithoutCancel(ctx)
	store, err := checkpoint.Create(a.Dir, Tool, a.Git())
	if err != nil {
		return described, nil, err
	}
	defer func() { err = errors.Join(err, store.Close(ctx)) }()
	change, err := a.record(ctx, p, store, asked)
	if err != nil {
		return described, nil, fmt.Errorf("nothing was undone, since the present state could not be saved first: %w", err)
	}
	described.Done = api.Decision{ID: change.Call}.ChangeID()
	failures := p.apply(ctx)
	for _, s := range p.steps {
		changed = append(changed, s.path)
	}
	if len(failures) == 0 {
		return described, changed, nil
	}
	p.describeAs(change)
	err = fmt.Errorf("the undo, which is call %s, failed in part: %w", described.Done, errors.Join(failures[:min(len(failures), 10)]...))
	return described, changed, errors.Join(err, a.commit(ctx, store, change))
}
