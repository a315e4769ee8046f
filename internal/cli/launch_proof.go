package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"tyba/internal/dirs"
	"tyba/internal/proof"
)

// prove fails if the gate does not hold on the agent's binary, and warns if that cannot be told.
func (l *launch) prove(ctx context.Context) error {
	binary, err := dirs.Binary()
	if err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	doubt, err := proof.Subject{Agent: l.agent, Program: l.program, Hook: binary}.Ensure(ctx, l.local.Store(), func() {
		tell("proving the gate on this version of %s (seconds, no tokens)", l.agent.Title())
	})
	if doubt != "" {
		l.announce("warning: the gate could not be proven on this version of %s: %s\n`tyba doctor` tries again", l.agent.Title(), doubt)
	}
	return err
}

// interruptible lets a proof clear up after itself when it is told to end.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}
