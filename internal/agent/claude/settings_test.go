package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tyba/internal/agent"
	"tyba/internal/agent/hookjson"
	"tyba/internal/testkit"
)

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, content := range files {
		testkit.Write(t, filepath.Join(dir, name), content)
	}
	return dir
}

func TestTheUsersSettingsLieUnderOurs(t *testing.T) {
	dir := writeFiles(t, map[string]string{"mine.json": "\uFEFF" + `{"model":"opus","disableAllHooks":true,"teammateMode":"tmux",` + "\r\n" +
		`"env":{"MINE":"1","TYBA_HOOK_SOCKET":"elsewhere"},"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"lint"}]}]}}`})
	rest, own, err := cutSettings([]string{"--settings={}", "-c", "--settings", "mine.json"})
	testkit.Must(t, err)
	if !slices.Equal(rest, []string{"-c"}) {
		t.Errorf("left for the agent: %q", rest)
	}
	s, err := readSettings(own, dir)
	testkit.Must(t, err)
	path := filepath.Join(dir, "hooks.json")
	testkit.Must(t, s.write(path, agent.Launch{Hook: "/bin/tyba", Socket: "ours", Waiting: "Waiting…"}))

	var got struct {
		Model, TeammateMode string
		DisableAllHooks     bool
		Env                 map[string]string
		Hooks               map[hookjson.EventName][]hookGroup
	}
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	testkit.Must(t, json.Unmarshal(data, &got))
	if got.Model != "opus" || got.Env["MINE"] != "1" || got.Hooks[hookjson.PreToolUse][0].Hooks[0].Command != "lint" {
		t.Errorf("the user's settings are lost: %s", data)
	}
	if got.DisableAllHooks || got.TeammateMode != inProcess || got.Env["TYBA_HOOK_SOCKET"] != "ours" {
		t.Errorf("the pins are lost: %s", data)
	}
	for event, groups := range got.Hooks {
		want := handler{Timeout: 60}
		if event.Gates() {
			want = handler{Timeout: 86400, OnFailure: "block", StatusMessage: "Waiting"}
		}
		if h := groups[len(groups)-1].Hooks[0]; h.Timeout != want.Timeout || h.OnFailure != want.OnFailure || h.StatusMessage != want.StatusMessage {
			t.Errorf("%s: %+v", event, h)
		}
	}
}

func TestAllowRulesAreRead(t *testing.T) {
	for rule, want := range map[string]string{
		"Bash(npm run test:*)":     "npm|run|test",
		"Bash(go test *)":          "go|test",
		`Bash(make "a b")`:         "make|a b",
		"WebFetch(domain:go.dev)":  "fetch go.dev",
		"Edit(**)":                 "edit",
		"Edit(/**)":                "the nearest grant, edit, is for the whole project and nothing outside it",
		"mcp__github":              "mcp__github",
		"Bash":                     "it allows arbitrary code",
		"Bash(*)":                  "it allows arbitrary code",
		"Bash(git * main)":         "it is not the plain beginning of one command",
		"Bash(cd a && make:*)":     "it is not the plain beginning of one command",
		"Bash($(which go) test:*)": "it is not the plain beginning of one command",
	} {
		p := parseRule(rule, false)
		got := p.Grant
		if p.Problem != nil {
			got = p.Problem.Error()
		} else if p.Prefix != nil {
			got = strings.Join(p.Prefix, "|")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
	}
}
