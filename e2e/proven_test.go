//go:build unix

package e2e

// rememberProofs spares a test the proof that precedes an agent's first launch.
func (w *world) rememberProofs() {}
