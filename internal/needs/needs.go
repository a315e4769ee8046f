// Package needs lets a test name the outside programs that it runs.
package needs

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// requireVariable turns a test that would be skipped into a failure.
const requireVariable = "TYBA_TEST_REQUIRE"

// Program returns the path of a program, and skips the test without it.
func Program(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, filepath.Base(program)+" is not installed")
	}
	return path
}

// Missing skips a test that this machine cannot run, or fails it where every test must run.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv(requireVariable) != "" {
		t.Fatalf("%s, and %s is set", why, requireVariable)
	}
	t.Skip(why)
}
