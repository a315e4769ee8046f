//go:build unix

package launch

import (
	"fmt"
	"syscall"
)

// PassThrough becomes the agent, for a command that runs no model. It returns only on failure.
func (c Command) PassThrough() (code int, err error) {
	err = syscall.Exec(c.Program.Path, append([]string{c.Program.Path}, c.Invocation.Args...), c.Program.Env)
	return 0, fmt.Errorf("run %s: %w", c.Program.Path, err)
}
