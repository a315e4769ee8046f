package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"tyba/internal/api"
	"tyba/internal/control"
	"tyba/internal/remote"
)

func init() { register(relayCommand) }

// A connector gives a command its client.
type connector struct {
	hosts []remote.Host
	// unreached has an error for each host that was missing from a snapshot.
	unreached error
}

// addConnector gives a command the flags that say which machines it reaches.
func addConnector(cmd *cobra.Command) *connector {
	c := &connector{}
	cmd.Flags().Func("host", "also reach the sessions on this ssh `destination`; may be repeated", c.add)
	_ = cmd.RegisterFlagCompletionFunc("host", cobra.NoFileCompletions)
	// What could be listed is printed, but a script must not take it for the whole.
	cmd.PostRunE = func(*cobra.Command, []string) error { return c.unreached }
	return c
}

func (c *connector) add(name string) error {
	host, err := remote.ParseHost(name)
	if err == nil {
		c.hosts = append(c.hosts, host)
	}
	return err
}

// with runs a command with the client that its flags ask for.
func (c *connector) with(ctx context.Context, run func(api.Client) error) error {
	return withLocal(ctx, func(local *control.Local) error {
		if len(c.hosts) == 0 {
			return run(local)
		}
		client, err := remote.Open(ctx, local, c.hosts, term.IsTerminal(int(os.Stderr.Fd())))
		if err != nil {
			return err
		}
		defer client.Close()
		return run(client)
	})
}

// withOwner is like with, and also reaches the host that an id such as devbox:7 names.
func (c *connector) withOwner(ctx context.Context, id string, run func(api.Client) error) error {
	if host, _ := remote.Split(id); host != "" {
		if err := c.add(string(host)); err != nil {
			return usageError{err}
		}
	}
	return c.with(ctx, run)
}

// withSession is withOwner for a session's id, which with --host must name its machine.
func (c *connector) withSession(ctx context.Context, id string, run func(api.Client) error) error {
	if host, _ := remote.Split(id); host == "" && len(c.hosts) > 0 {
		return usagef("say %s for that host's session, or leave out --host for this machine's", remote.Qualify(c.hosts[0], id))
	}
	return c.withOwner(ctx, id, run)
}

// snapshot returns the sessions that are running now.
func (c *connector) snapshot(ctx context.Context) (snapshot api.Snapshot, err error) {
	err = c.with(ctx, func(client api.Client) error {
		snapshot, err = client.Snapshot(ctx)
		return err
	})
	for _, link := range snapshot.Links {
		if !link.Up {
			c.unreached = errors.Join(c.unreached, remote.Unreachable(link))
		}
	}
	return snapshot, err
}

// relayCommand is what --host runs on the other machine.
func relayCommand() *cobra.Command {
	return &cobra.Command{
		Use:    remote.Verb,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withLocal(cmd.Context(), func(local *control.Local) error {
				return remote.Serve(cmd.Context(), local, cmd.InOrStdin(), cmd.OutOrStdout())
			})
		},
	}
}
