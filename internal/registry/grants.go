package registry

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"tyba/internal/api"
	"tyba/internal/control"
)

// Grants implements [api.Client].
func (r *Registry) Grants(context.Context) ([]api.Grant, error) {
	grants, err := r.store.Grants()
	if err != nil {
		return nil, err
	}
	if r.Configured != nil {
		grants = slices.Insert(grants, 0, api.ConfiguredGrants(r.Configured())...)
	}
	return grants, r.store.FillUses(grants)
}

// Revoke implements [api.Client].
func (r *Registry) Revoke(_ context.Context, g api.Grant) error {
	by, err := r.Person()
	switch {
	case err != nil:
		return err
	case g.Configured:
		return fmt.Errorf("%q is listed under grants in your config.toml: remove it there, and sessions that start afterwards lose it", g.Name)
	}
	return r.store.Revoke(by, g)
}

// AddGrants stores grants, releases the pending requests that they cover, and returns how many.
func (r *Registry) AddGrants(ctx context.Context, grants []api.Grant) (released int, err error) {
	by, err := r.Person()
	if err != nil {
		return 0, err
	}
	if err := r.store.AddGrants(by, grants); err != nil {
		return 0, err
	}
	return r.regrant(ctx), nil
}

func (r *Registry) regrant(ctx context.Context) int {
	var total atomic.Int64
	// A session that misses the news keeps its requests waiting, which is safe.
	r.callAll(func(c control.Client) error {
		released, err := c.Regrant(ctx)
		total.Add(int64(released))
		return err
	})
	return int(total.Load())
}
