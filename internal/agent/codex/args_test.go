package codex

import (
	"errors"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"tyba/internal/agent"
	"tyba/internal/testkit"
)

func TestArgumentsThatLoseTheHooksAreRefused(t *testing.T) {
	for _, line := range []string{
		"--disable hooks", "exec --enable hooks --disable=hooks go", "--disable codex_hooks",
		"-c hooks.PreToolUse=[]", "-chooks={}", "-c=hooks.state={}", `--config="hooks".state={}`, "exec go -c features.hooks=false",
		"-c features={}", "--enable unified_exec_tty",
		"--remote ws://localhost:1", "cloud exec", "-m o3 app-server", "debug app-server",
	} {
		_, err := Agent{}.Parse(strings.Fields(line))
		if _, ok := errors.AsType[*agent.Refusal](err); !ok {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestParse(t *testing.T) {
	for line, want := range map[string]agent.Invocation{
		"":                              {},
		"resume --last":                 {},
		"-m exec --enable hooks":        {},
		"-c model=o3 exec go":           {Batch: true},
		"exec -- --disable hooks":       {Batch: true},
		"login status":                  {Admin: "login"},
		"-Csub --add-dir a --add-dir=b": {Dir: "sub", AddDirs: []string{"a", "b"}},
	} {
		want.Args = strings.Fields(line)
		if got, err := (Agent{}).Parse(want.Args); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", line, got, err)
		}
	}
}

// homeWith returns a program whose configuration directory has one file.
func homeWith(t *testing.T, name, content string) agent.Program {
	t.Helper()
	home := t.TempDir()
	testkit.Write(t, filepath.Join(home, name), content)
	return agent.Program{Env: []string{"CODEX_HOME=" + home}}
}

func TestWebSearchIsOnOnlyIfTheUserAsks(t *testing.T) {
	p := homeWith(t, "work.config.toml", "\uFEFFweb_search = 'live'\r\n")
	for line, want := range map[string]bool{"exec go": false, "--search": true, "-c web_search=cached": true, "-p work": true, "-p other": false} {
		if options, _ := split(strings.Fields(line)); wantsWebSearch(p, options) != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}

func TestPrefixRulesAreRead(t *testing.T) {
	p := homeWith(t, "rules/default.rules", `
# prefix_rule(pattern=["rm"])
prefix_rule(pattern=["npm", ["test", "ci"]], decision="allow")
prefix_rule(
    pattern = ['go', 'vet'],
)
prefix_rule(pattern=["git", "push"], decision="prompt")
prefix_rule(["sudo"], "forbidden")
prefix_rule(pattern=["make", target])
`)
	permissions, err := Agent{}.Permissions(p, t.TempDir())
	var got []string
	for _, permission := range permissions {
		got = append(got, strings.Join(permission.Prefix, " "))
	}
	if want := []string{"npm test", "npm ci", "go vet", ""}; err != nil || !reflect.DeepEqual(got, want) || permissions[3].Problem == nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestUnknownFlagsAreLeftToTheProof(t *testing.T) {
	for line, want := range map[string]string{
		"exec --json -m x --sandbox read-only go": "",
		"exec --new go":                 "--new",
		"--new exec go":                 "--new",
		"exec --new value --newer=1 go": "--new value --newer=1",
		"exec -- --new":                 "",
	} {
		inv, err := Agent{}.Parse(strings.Fields(line))
		if got := strings.Join(inv.Unproven, " "); err != nil || got != want {
			t.Errorf("%s: %q, %v", line, got, err)
		}
	}
}
