package cli

import (
	"context"
	"errors"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"tyba/internal/control"
	"tyba/internal/dirs"
	"tyba/internal/jail"
	"tyba/internal/proc"
	"tyba/internal/project"
	"tyba/internal/session"
)

func init() { register(sweepCommand) }

// withLocal runs a command against this machine's sessions, after clearing up any that have died.
func withLocal(ctx context.Context, run func(*control.Local) error) error {
	local, err := control.Open(dirs.Runtime(), dirs.Database())
	if err != nil {
		return err
	}
	defer local.Close()
	if err := errors.Join(local.Sweep(ctx), jail.Sweep(dirs.Jails())); err != nil {
		tell("could not clear up after a session that died: %v", err)
	}
	return run(local)
}

// inProject makes a command that works on the project around the current directory.
func inProject(run func(*cobra.Command, []string, *control.Local, project.Project) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		return withLocal(cmd.Context(), func(local *control.Local) error { return run(cmd, args, local, project.Find(dir)) })
	}
}

// sweepCommand is what a session's watchdog runs.
func sweepCommand() *cobra.Command {
	return &cobra.Command{
		Use:    session.SweepVerb + " PID",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			pid, err := strconv.Atoi(args[0])
			if err != nil {
				return usageError{err}
			}
			// The watchdog's pipe closes a moment before the process is gone.
			if dying, err := proc.Identify(pid); err == nil {
				proc.Await(5*time.Second, func() bool { return !dying.Alive() })
			}
			if _, err := os.Stat(dirs.Database()); err != nil {
				return err
			}
			return withLocal(cmd.Context(), func(*control.Local) error { return nil })
		},
	}
}
