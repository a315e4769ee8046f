package proc_test

import (
	"os"
	"os/exec"

	"tyba/internal/proc"
)

func bindToSelf(cmd *exec.Cmd) error {
	self, err := proc.Identify(os.Getpid())
	cmd.Env = append(cmd.Env, self.Mark())
	return err
}
