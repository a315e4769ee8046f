package main

import (
	"os/exec"

	"tyba/internal/proc"
)

// markDescendants lets orphans be known by their environment, as macOS cannot adopt them.
func markDescendants(cmd *exec.Cmd, self proc.ID) { cmd.Env = append(cmd.Env, self.Mark()) }
