//go:build !darwin

package proc_test

import "os/exec"

// bindToSelf has nothing to add to [proc.AdoptOrphans].
func bindToSelf(*exec.Cmd) error { return nil }
