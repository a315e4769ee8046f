package session

import (
	"os"
	"os/exec"

	"tyba/internal/proc"
)

// dieWithSession marks the agent, so that stopping the session finds what it leaves
// behind. macOS tells no child of its parent's death: that is left to the watchdog.
func dieWithSession(cmd *exec.Cmd) {
	if self, err := proc.Identify(os.Getpid()); err == nil {
		cmd.Env = append(cmd.Env, self.Mark())
	}
}
