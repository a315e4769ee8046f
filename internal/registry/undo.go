package registry

import (
	"context"

	"tyba/internal/api"
	"tyba/internal/control"
)

// Flush has every session record what its unfinished calls have changed, as after an interrupt.
func (r *Registry) Flush(ctx context.Context) {
	r.callAll(func(c control.Client) error { return c.Flush(ctx) })
}

// Diff implements [api.Client].
func (r *Registry) Diff(ctx context.Context, selection api.Selection) (api.Diff, error) {
	by, err := r.Person()
	if err != nil {
		return api.Diff{}, err
	}
	r.Flush(ctx)
	return r.Archive().Diff(ctx, by, selection)
}

// Undo implements [api.Client].
func (r *Registry) Undo(ctx context.Context, undo api.Undo) (api.Plan, error) {
	by, err := r.Person()
	if err != nil {
		return api.Plan{}, err
	}
	r.Flush(ctx)
	plan, changed, err := r.Archive().Undo(ctx, by, undo)
	r.callAll(func(c control.Client) error { return c.Undone(context.WithoutCancel(ctx), changed) })
	return plan, err
}
