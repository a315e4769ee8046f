//go:build unix

package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"tyba/internal/agent/agents"
	"tyba/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tyba": func() { os.Exit(Main(os.Args[1:])) }})
}

// TestScripts runs testdata/script. Each script starts in $HOME/project, and its files are relative to $HOME.
func TestScripts(t *testing.T) {
	standIn, err := filepath.Abs("testdata/agent.sh")
	testkit.Must(t, err)
	bin := t.TempDir()
	for _, a := range agents.All() {
		testkit.Must(t, os.Symlink(standIn, filepath.Join(bin, a.Name())))
	}
	tyba, _, _ := strings.Cut(os.Getenv("PATH"), ":") // where testscript has put it
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "given": given, "await": await},
		Setup: func(env *testscript.Env) error {
			runtime, err := os.MkdirTemp("", "tyba-") // a socket's path must be short
			env.Defer(func() { _ = os.RemoveAll(runtime) })
			env.Cd = filepath.Join(env.WorkDir, "project")
			env.Vars = []string{
				"WORK=" + env.WorkDir, "HOME=" + env.WorkDir, "XDG_RUNTIME_DIR=" + runtime, "TMPDIR=" + runtime,
				"XDG_STATE_HOME=" + env.WorkDir + "/.local/state", "XDG_CONFIG_HOME=" + env.WorkDir + "/.config",
				"PATH=" + bin + ":" + tyba + ":/usr/bin:/bin", "GORACE=atexit_sleep_ms=0",
			}
			return errors.Join(err, os.MkdirAll(env.Cd, 0o700))
		},
	})
}

// exits CODE COMMAND… is exec for a command that must fail with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("want exit code %s, got %v", args[0], err)
	}
}

// given NAME… checks which of the variables with the value hunter2 the last agent got.
func given(ts *testscript.TestScript, _ bool, want []string) {
	var got []string
	for line := range strings.Lines(ts.ReadFile("given")) {
		if name, found := strings.CutSuffix(line, "=hunter2\n"); found {
			got = append(got, name)
		}
	}
	ts.Check(os.Remove(ts.MkAbs("given")))
	slices.Sort(got)
	if !slices.Equal(got, want) {
		ts.Fatalf("the agent got %q, want %q", got, want)
	}
}

// await TEXT returns once `tyba pending` shows the text.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for start := time.Now(); time.Since(start) < testkit.Timeout; time.Sleep(20 * time.Millisecond) {
		ts.Check(ts.Exec("tyba", "pending"))
		if strings.Contains(ts.ReadFile("stdout"), args[0]) {
			return
		}
	}
	ts.Fatalf("no request shows %q", args[0])
}
