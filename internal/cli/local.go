package cli

import (
	"context"
	"errors"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"tyba/internal/config"
	"tyba/internal/control"
	"tyba/internal/dirs"
	"tyba/internal/jail"
	"tyba/internal/proc"
	"tyba/internal/risk"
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

// ownDirs hold what no agent may change.
func ownDirs() []string { return []string{dirs.Runtime(), dirs.State(), dirs.Config()} }

// riskOptions describes the directory dir to the classifier, with this process's environment.
func riskOptions(settings config.Config, dir string) risk.Options {
	guarded := ownDirs()
	if binary, err := dirs.Binary(); err == nil {
		guarded = append(guarded, binary)
	}
	return risk.Options{
		Dir: dir, Env: os.Environ(), Guarded: guarded,
		ProtectedBranches: settings.Risk.ProtectedBranches, SecretPaths: settings.Risk.SecretPaths,
		RedCommands: settings.Risk.Red, RefusedCommands: settings.Risk.Refused,
	}
}
