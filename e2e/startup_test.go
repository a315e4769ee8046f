//go:build unix

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tyba/internal/hook"
)

// initialised runs tyba and returns the packages that it initialised, and how often they allocated.
func (w *world) initialised(stdin string, env []string, args ...string) (packages []string, allocations int) {
	cmd := w.command(w.tyba, args...)
	cmd.Env, cmd.Stdin = slices.Concat(env, []string{"GODEBUG=inittrace=1"}), strings.NewReader(stdin)
	for line := range strings.Lines(w.launch(cmd).ok().stderr.String()) {
		var name string
		var at, took float64
		var bytes, count int
		if _, err := fmt.Sscanf(line, "init %s @%f ms, %f ms clock, %d bytes, %d allocs", &name, &at, &took, &bytes, &count); err == nil {
			packages, allocations = append(packages, name), allocations+count
		}
	}
	if len(packages) == 0 {
		w.t.Fatal("the runtime traced no package")
	}
	return packages, allocations
}

// Every tool call pays for what runs before the hook, and every command for the rest.
func TestStartUpStaysSmall(t *testing.T) {
	t.Parallel()
	w := newWorld(t).plain()
	w.start("demo")
	socket := hook.SocketVariable + "=" + w.hookAddress(w.awaitRequest("").Session)

	if packages, allocations := w.initialised(bashEvent("git status"), []string{socket}, hook.Verb); len(packages) > 30 || allocations > 100 {
		t.Errorf("before the hook, %d packages allocate %d times: %v", len(packages), allocations, packages)
	}
	if _, allocations := w.initialised("", w.env, "--help"); allocations > 2000 {
		t.Errorf("before a command, packages allocate %d times: find the costly one with GODEBUG=inittrace=1", allocations)
	}
}
