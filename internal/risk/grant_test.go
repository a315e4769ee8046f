//go:build unix

package risk

import (
	"slices"
	"strings"
	"testing"
)

func TestWhatAGrantLetsPass(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		grant        Grant
		passes, asks []string
	}{
		{"go test", []string{"go test -run X ./... | tail", "cd src && CI=1 timeout 9 go test"},
			[]string{"go vet", "go test -exec x", "go test > out", "cd /tmp && go test", "go test ../notes", "GOFLAGS=-exec=x go test"}},
		{"edit", []string{"touch a", "sed -i s/a/b/ README.md", "touch /tmp/a"},
			[]string{"rm README.md", "touch .git/x", "touch .github/workflows/x.yml", "touch ../x", "touch .env"}},
		{"edit temp", []string{"rm -rf /tmp/a"}, []string{"touch a"}},
		{"git local", []string{"git add . && git commit -m x", "git stash"},
			[]string{"git commit -n", "git fetch", "git push", "git reset --hard", "git rebase -x id", "git checkout -B main"}},
		{"git add", []string{"git add ."}, []string{"git commit"}},
		{"gh read", []string{"gh pr view", "gh api user"}, []string{"gh pr merge", "gh api user -f a=b"}},
		{"npm run lint", []string{"npm run lint -- --fix"}, []string{"npm run lint:fix", "npm run build"}},
		{"npm run *", []string{"npm run lint:fix"}, []string{"npm run deploy", "npm install"}},
		{"npm install", []string{"npm ci"}, []string{"npm install left-pad"}},
		{"uv run", []string{"uv run ls"}, []string{"uv run pytest", "uv run python -c 1"}},
		{"read ~/notes", []string{"cat ../notes/a/b", "ls ~/notes"}, []string{"cat ../notes-old/a", "cat ../notes/.env", "cat ../notes/../.bashrc"}},
		{"list ~", []string{"ls ~/notes"}, []string{"cat ~/notes/diary.txt", "ls ~/.ssh"}},
		{"run scripts/build.sh", []string{"./scripts/build.sh", "sh scripts/build.sh x"}, []string{"bin/tool"}},
		{"run ~/.cargo/bin", []string{"PATH=~/.cargo/bin:$PATH ls"}, []string{"PATH=~/.cargo/bin:.:$PATH ls", "PATH=~/.cargo/bin:$PATH: ls"}},
	} {
		for _, command := range append(c.passes, c.asks...) {
			rest, used := f.shell(command).Given([]Grant{"web", c.grant})
			want := slices.Contains(c.passes, command)
			if passes := rest.Level() == Green; passes != want || passes && JoinGrants(used) != string(c.grant) {
				t.Errorf("with %q, %q is %s by %v", c.grant, command, rest.Level(), used)
			}
		}
	}
}

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		held, needed Grant
		want         bool
	}{
		{"mcp__github", "mcp__github__get_issue", true},
		{"mcp__git", "mcp__github__get_issue", false},
		{"mcp__github__get", "mcp__github__get__issue", false},
		{"fetch *.go.dev", "fetch pkg.go.dev", true},
		{"fetch *.go.dev", "fetch notgo.dev", false},
		{"tool Skill", "tool Skill review", true},
		{"go test", "unsandboxed go test", false},
		{"", "", false},
	} {
		if got := c.held.Covers(c.needed); got != c.want {
			t.Errorf("%q covers %q: %t", c.held, c.needed, got)
		}
	}
}

// Whatever "always" offers, a person can also type.
func TestOfferedGrantsCanBeTyped(t *testing.T) {
	f, seen := newFixture(t), map[Grant]bool{}
	for _, r := range readRows(t) {
		for _, grant := range f.shell(r.command).Grants() {
			if !seen[grant] {
				seen[grant] = true
				if typed, err := f.ParseGrant(string(grant)); typed != grant {
					t.Errorf("%s: %q is stored as %q: %v", r.command, grant, typed, err)
				}
			}
		}
	}
}

func TestParseGrant(t *testing.T) {
	f := newFixture(t)
	for typed, want := range map[string]string{
		"  go   test ":           "go test",
		"read ../notes/":         "read ~/notes",
		"run ./scripts/build.sh": "run scripts/build.sh",
		"fetch GO.dev":           "fetch go.dev",
		"mcp__github__*":         "mcp__github",
		"":                       "needs a name",
		"git push":               "it is red",
		"tyba approve":           "it is refused",
		"bash":                   "arbitrary code",
		"python -c":              "arbitrary code",
		"npx *":                  "arbitrary code",
		"*":                      "arbitrary code",
		"ls":                     "needs no grant",
		"go test -v":             "the command needs: go test",
		"read ~":                 "whole home directory",
		"read ~/.ssh":            "holds secrets",
		"set LD_PRELOAD":         "changes which code runs",
		"env GITHUB_TOKEN":       "named like a credential",
		"fetch *.com":            "name one host",
		"tool Bash":              "judged by what it does",
	} {
		grant, err := f.ParseGrant(typed)
		if err == nil && string(grant) != want || err != nil && !strings.Contains(strings.TrimPrefix(err.Error(), "cannot grant \""+typed), want) {
			t.Errorf("%q: got %q, %v; want %q", typed, grant, err, want)
		}
	}
}

func TestImportedRulesNeverGrow(t *testing.T) {
	f := newFixture(t)
	for rule, want := range map[string]string{
		"go test":                 "go test",
		"git commit":              "git commit",
		"npm run":                 "npm run *",
		"python -m pytest":        "pytest",
		"gh pr view":              "gh pr view",
		"ls":                      "",
		"go test ./internal":      "allows more",
		"rm":                      "rm",
		"cat /etc/hosts":          "allows more",
		"curl":                    "it is red",
		"git push":                "it is red",
		"python":                  "arbitrary code",
		"bash -c":                 "arbitrary code",
		"WebFetch(domain:go.dev)": "fetch go.dev",
		"WebFetch()":              "host by host",
		"Edit()":                  "edit",
		"Edit(docs/**)":           "whole project",
		"Read(~/notes/**)":        "read ~/notes",
		"Read(~/.ssh/**)":         "holds secrets",
		"Read(src/**)":            "",
		"Bash()":                  "arbitrary code",
		"mcp__github()":           "mcp__github",
	} {
		grants, err := f.GrantsForPrefix(strings.Fields(rule))
		if tool, specifier, found := strings.Cut(rule, "("); found {
			grants, err = f.GrantsForTool(tool, strings.TrimSuffix(specifier, ")"))
		}
		if err == nil && JoinGrants(grants) != want || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(rule, want)) {
			t.Errorf("%s: got %q, %v; want %q", rule, grants, err, want)
		}
	}
}
