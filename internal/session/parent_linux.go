package session

import (
	"os/exec"
	"syscall"
)

// dieWithSession holds even if the watchdog is killed along with the session.
// The signal is one that a wrapper script can pass on to the real agent.
func dieWithSession(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGTERM
}
