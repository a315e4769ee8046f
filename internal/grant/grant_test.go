package grant

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"
)

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		held, needed string
		want         bool
	}{
		{"mcp__github", "mcp__github__get_issue", true},
		{"mcp__git", "mcp__github__get_issue", false},
		{"mcp__github__get", "mcp__github__get__issue", false},
		{"fetch *.go.dev", "fetch pkg.go.dev", true},
		{"fetch *.go.dev", "fetch notgo.dev", false},
		{"tool Skill", "tool Skill review", true},
		{"go test", "unsandboxed go test", false},
		{"unsandboxed go *", "unsandboxed go test", true},
		{"unsandboxed go *", "go test", false},
		{"read ~/notes", "list ~/notes/a", true},
		{"list ~/notes", "read ~/notes", false},
		{"edit *", "edit ci", false},
		{"", "", false},
	} {
		if got := Parse(c.held).Covers(Parse(c.needed)); got != c.want {
			t.Errorf("%q covers %q: %t", c.held, c.needed, got)
		}
	}
}

func TestANameIsDescribedByWhatItIs(t *testing.T) {
	for name, want := range map[string]string{
		"gh read":         "read-only queries with gh",
		"npm cache read":  "read-only queries with npm cache",
		"frob read":       "running “frob read” in the project",
		"npm run read":    "running “npm run read” in the project",
		"uv pip add":      "adding, updating and removing dependencies with uv pip",
		"chezmoi add":     "running “chezmoi add” in the project",
		"git add":         "running “git add” in the project",
		"make install":    "running “make install” in the project",
		"pnpm install":    "installing the dependencies that the project lists, with pnpm",
		"pnpm *":          "every “pnpm” command that is not red",
		"list secrets":    "seeing whether secret files exist, but not what is in them",
		"list ~/secrets":  "listing the names of files under ~/secrets",
		"run npm install": "running npm install, whatever it holds at the time",
		"mcp__db":         "every tool of the MCP server db",
		"mcp__db__query":  "the MCP tool db: query",
	} {
		if got := Parse(name).Describe().String(); got != want {
			t.Errorf("%s allows %q, want %q", name, got, want)
		}
	}
}

func TestEveryKindIsReadBackFromItsName(t *testing.T) {
	subjects := map[Kind]string{MCPTool: "db__query", KillPort: "3000"}
	for kind := Edit; kind <= Command; kind++ {
		subject := ""
		if strings.Contains(kinds[kind].name, placeholder) {
			subject = cmp.Or(subjects[kind], "npm")
		}
		g := New(kind, subject)
		encoded, _ := json.Marshal(g)
		var decoded Grant
		if err := json.Unmarshal(encoded, &decoded); err != nil || g.Kind() != kind || decoded != g || g.Describe().IsZero() {
			t.Errorf("%q is kind %d, and comes back as %#v (%v)", kinds[kind].name, g.Kind(), decoded, err)
		}
	}
}

func TestNoCommandBorrowsAnotherGrantsName(t *testing.T) {
	for _, command := range []string{"", "edit", "edit ci", "web", "read x", "tool", "git local", "docker read", "npm add", "mcp__db", "make *", "a\nb"} {
		if g := New(Command, command); !g.IsZero() {
			t.Errorf("%q has the grant %q", command, g)
		}
	}
	if g := New(Unsandboxed, "reads"); !g.IsZero() {
		t.Errorf("a program called reads has the grant %q", g)
	}
}
