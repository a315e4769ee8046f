package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"

	"tyba/internal/agent"
	"tyba/internal/session"
)

// passThrough runs the agent in tyba's place, for an invocation that runs no model.
func passThrough(program agent.Program, args []string) error {
	// Ctrl-C reaches the agent as well, and what it means is the agent's to say.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	process, err := session.Direct{}.Start(program.Command(context.Background(), args...))
	if err != nil {
		return fmt.Errorf("run %s: %w", program.Path, err)
	}
	return exitAs(process.Wait())
}
