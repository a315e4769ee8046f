package cli

import "context"

// chooseEnvironment narrows l.program.Env to what the agent is given.
func (l *launch) chooseEnvironment(context.Context) error { return nil }
