//go:build unix

package e2e

import (
	"slices"
	"strings"
	"testing"
)

func TestCheckExplainsEachPartAndRunsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("old/a", "a")
	w.write("old/b", "b")
	contains(t, w.run("check", "ls | wc -l && touch new; rm -rf old").ok().stdout.String(), "red: always asks", "green   wc -l", "yellow  touch new",
		"red     rm -rf old", "deletes old and everything in it", "2 files, 2 of them not in git")
	contains(t, w.run("check", "go", "test", "./...").ok().stdout.String(), "yellow: asks, unless granted", "go test: running")
	if w.exists("new") || !w.exists("old/a") {
		t.Error("the command ran")
	}
	w.run("check").exits(2, "name a command")
}

func TestCheckAnswersEveryLineInStep(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	check := w.command(w.tyba, "check", "--jsonl")
	check.Stdin = strings.NewReader("\ufeff" + `{"command":"touch x"}` + "\r\n\nnonsense\n" + `{"tool_name":"Read","tool_input":{"file_path":".env"}}`)
	out, _ := check.Output()
	got, want := strings.Split(strings.TrimSpace(string(out)), "\n"), []string{
		`{"risk":"yellow","reasons":["changes x"],"grants":["edit"]}`,
		`{"risk":"refused","reasons":["line 3: not a JSON object`,
		`{"risk":"red","reasons":["reads .env, which may hold secrets"],"grants":[]}`,
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) || check.ProcessState.ExitCode() != 1 {
		t.Errorf("exit %d with\n%s", check.ProcessState.ExitCode(), out)
	}
}
