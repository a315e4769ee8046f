//go:build unix

// Package e2e tests the built binary as users run it, against the real agents.
// Only the model is scripted.
package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"tyba/internal/needs"
)

// agentNames are the real agents, for tests that run on both.
var agentNames = []string{"claude", "codex"}

// binDir holds tyba and links to the pinned agents. It leads every test's PATH.
var binDir string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "tyba-bin-")
	if err == nil {
		defer os.RemoveAll(dir)
		binDir, err = filepath.EvalSymlinks(dir)
	}
	if err == nil {
		err = install()
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

// provideTyba builds the checkout's, unless scripts/test-install names an installed one.
func provideTyba() error {
	if installed := os.Getenv("TYBA_TEST_BINARY"); installed != "" {
		return os.Symlink(installed, filepath.Join(binDir, "tyba"))
	}
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", binDir, "tyba/cmd/tyba")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

func install() error {
	errs := []error{provideTyba()}
	for name, pattern := range map[string]string{
		"claude": "agents/node_modules/@anthropic-ai/claude-code-*/claude",
		"codex":  "agents/node_modules/@openai/codex-*/vendor/*/bin/codex",
	} {
		found, _ := filepath.Glob(pattern)
		if len(found) == 0 {
			fmt.Printf("SKIPPING the tests that need the real %s: `scripts/test` installs it and runs them\n", name)
			continue
		}
		path, err := filepath.Abs(found[0])
		errs = append(errs, err, os.Symlink(path, filepath.Join(binDir, name)))
	}
	return errors.Join(errs...)
}

// needAgent skips a test unless the pinned agent is installed. One on the machine's own PATH is never used.
func needAgent(t testing.TB, name string) {
	t.Helper()
	needs.Program(t, filepath.Join(binDir, name))
}

// forEachAgent runs a test in a fresh world for each real agent.
func forEachAgent(t *testing.T, test func(t *testing.T, w *world, agent string)) {
	t.Parallel()
	for _, name := range agentNames {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			needAgent(t, name)
			test(t, newWorld(t), name)
		})
	}
}
