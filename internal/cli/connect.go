package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tyba/internal/control"
)

// A connector gives a command its client.
type connector struct{}

// addConnector gives a command the flags that say which machines it reaches.
func addConnector(*cobra.Command) *connector { return &connector{} }

// with runs a command with the client that its flags ask for.
func (*connector) with(ctx context.Context, run func(control.Client) error) error {
	return withLocal(ctx, func(local *control.Local) error { return run(local) })
}

// snapshot returns the sessions that are running now.
func (c *connector) snapshot(ctx context.Context) (snapshot control.Snapshot, err error) {
	err = c.with(ctx, func(client control.Client) error {
		snapshot, err = client.Snapshot(ctx)
		return err
	})
	return snapshot, err
}
