//go:build unix

package cli

import (
	"fmt"
	"syscall"

	"tyba/internal/agent"
)

// passThrough becomes the agent, for an invocation that runs no model.
func passThrough(program agent.Program, args []string) error {
	err := syscall.Exec(program.Path, append([]string{program.Path}, args...), program.Env)
	return fmt.Errorf("run %s: %w", program.Path, err)
}
