package cli

import (
	"context"

	"tyba/internal/agent"
)

// prove fails unless the agent's binary can be gated.
func (l *launch) prove(ctx context.Context) error {
	_, err := agent.CheckVersion(ctx, l.agent, l.program)
	return err
}
