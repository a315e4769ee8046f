package main

import (
	"os/exec"

	"tyba/internal/proc"
)

// markDescendants has nothing to do where orphans are adopted.
func markDescendants(*exec.Cmd, proc.ID) {}
