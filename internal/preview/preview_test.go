package preview

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"tyba/internal/agent/agents"
	"tyba/internal/paths"
	"tyba/internal/testkit"
	"tyba/internal/tool"
)

func callIn(dir, name, input string) tool.Call {
	call := agents.DecodeCall(name, json.RawMessage(input))
	call.Cwd = dir
	return call
}

func TestDiffShowsTheChangeInItsPlace(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, filepath.Join(dir, "f"), "one\ntwo\ntwo\n")
	for _, test := range []struct{ tool, input, want string }{
		{"Edit", `{"file_path":"f","old_string":"one","new_string":"1"}`, "-one\n+1\n two\n"},
		{"Edit", `{"file_path":"f","old_string":"two","new_string":"2","replace_all":true}`, " one\n-two\n-two\n+2\n+2\n"},
		{"Edit", `{"file_path":"missing","old_string":"a","new_string":"b"}`, "-a\n+b\n"},
		{"MultiEdit", `{"file_path":"f","edits":[{"old_string":"one","new_string":"x"},{"old_string":"x","new_string":"y"}]}`, "-one\n+y\n"},
		{"Write", `{"file_path":"f","content":"one\n"}`, " one\n-two\n-two\n"},
		{"Write", `{"file_path":"new","content":"hi\n"}`, "+hi\n"},
		{"Write", `{"file_path":".","content":"hi\n"}`, "+hi\n"},
		{"apply_patch", `{"command":"*** Begin Patch"}`, "*** Begin Patch"},
	} {
		if got := Diff(callIn(dir, test.tool, test.input), paths.Absolute); !strings.Contains(got, test.want) {
			t.Errorf("%s %s: got\n%s\nwant\n%s", test.tool, test.input, got, test.want)
		}
	}
	if got := Diff(tool.Command("ls"), paths.Absolute); got != "" {
		t.Errorf("a command has the diff %q", got)
	}
}

func TestWhatIsCutSaysSo(t *testing.T) {
	call := callIn(t.TempDir(), "Write", `{"file_path":"big","content":"`+strings.Repeat(`a line\n`, 200_000)+`"}`)
	for _, shown := range []string{Diff(call, paths.Absolute), Arguments(call)} {
		if len(shown) > maxShown+100 || !strings.HasSuffix(shown, "more bytes are not shown]\n") {
			t.Errorf("%d bytes that end in %q", len(shown), shown[max(len(shown)-50, 0):])
		}
	}
}

func TestReplacingALargeFileDoesNotLookLikeMakingOne(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, filepath.Join(dir, "big"), strings.Repeat("x", maxCompared+1))
	got := Diff(callIn(dir, "Write", `{"file_path":"big","content":"hi\n"}`), paths.Absolute)
	if want := "--- big\n+++ big\n@@ replaces the whole file @@\n+hi\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
