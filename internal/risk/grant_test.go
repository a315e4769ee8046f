//go:build unix

package risk

import (
	"slices"
	"strings"
	"testing"

	"tyba/internal/api"
	"tyba/internal/grant"
)

func TestWhatAGrantLetsPass(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		grant        string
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
		{"pnpm *", []string{"pnpm test", "pnpm lint", "pnpm install"}, []string{"pnpm publish", "pnpm dlx left-pad", "npm test"}},
		{"git local", nil, []string{"git local"}},
		{"docker read", []string{"docker ps"}, []string{"docker read"}},
		{"npm install", []string{"npm ci"}, []string{"npm install left-pad"}},
		{"uv run", []string{"uv run ls"}, []string{"uv run pytest", "uv run python -c 1"}},
		{"read ~/notes", []string{"cat ../notes/a/b", "ls ~/notes"}, []string{"cat ../notes-old/a", "cat ../notes/.env", "cat ../notes/../.bashrc"}},
		{"list ~", []string{"ls ~/notes"}, []string{"cat ~/notes/diary.txt", "ls ~/.ssh"}},
		{"run scripts/build.sh", []string{"./scripts/build.sh", "sh scripts/build.sh x"}, []string{"bin/tool"}},
		{"run ~/.cargo/bin", []string{"PATH=~/.cargo/bin:$PATH ls"}, []string{"PATH=~/.cargo/bin:.:$PATH ls", "PATH=~/.cargo/bin:$PATH: ls"}},
	} {
		for _, command := range append(c.passes, c.asks...) {
			rest, used := f.shell(command).Given([]grant.Grant{grant.Parse("web"), grant.Parse(c.grant)})
			want := slices.Contains(c.passes, command)
			if passes := rest.Level() == api.Green; passes != want || passes && grant.Join(used) != c.grant {
				t.Errorf("with %q, %q is %s by %v", c.grant, command, rest.Level(), used)
			}
		}
	}
}

// Whatever "always" offers, a person can also type.
func TestOfferedGrantsCanBeTyped(t *testing.T) {
	f, seen := newFixture(t), map[grant.Grant]bool{}
	for _, r := range readRows(t) {
		for _, g := range f.shell(r.command).Grants() {
			if !seen[g] {
				seen[g] = true
				if typed, err := f.ParseGrant(g.String()); typed != g {
					t.Errorf("%s: %q is stored as %q: %v", r.command, g, typed, err)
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
		"sudo read":              "it is red",
		"gh read":                "gh read",
		"frob read":              "frob read",
		"pnpm *":                 "pnpm *",
		"yarn *":                 "yarn *",
		"pnpm":                   "asks every time",
		"edit *":                 "asks every time",
		"read":                   "say what it is for",
		"unsandboxed go *":       "unsandboxed go *",
		"tool Bash":              "judged by what it does",
	} {
		g, err := f.ParseGrant(typed)
		if err == nil && g.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v; want %q", typed, g, err, want)
		}
	}
}

func TestImportedRulesNeverGrow(t *testing.T) {
	f := newFixture(t)
	for rule, want := range map[string]string{
		"go test":            "go test",
		"git commit":         "git commit",
		"npm run test":       "npm test",
		"npm install":        "npm add, npm install",
		"go test run":        "allows more",
		"npm run":            "npm run *",
		"python -m pytest":   "pytest",
		"gh pr view":         "gh pr view",
		"ls":                 "",
		"go test ./internal": "allows more",
		"rm":                 "rm",
		"cat /etc/hosts":     "allows more",
		"curl":               "it is red",
		"git push":           "it is red",
		"python":             "arbitrary code",
		"bash -c":            "arbitrary code",
	} {
		grants, err := f.GrantsForPrefix(strings.Fields(rule))
		if err == nil && grant.Join(grants) != want || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(rule, want)) {
			t.Errorf("%s: got %q, %v; want %q", rule, grants, err, want)
		}
	}
}

func TestAnExactRuleGetsOnlyTheGrantOfItsName(t *testing.T) {
	f := newFixture(t)
	for rule, want := range map[string]string{
		"npm install":   "npm install",
		"npm run build": "npm run build",
		"npm run test":  "npm test",
		"make":          "make",
		"git status":    "",
		"npm run":       "allows more",
		"git add .":     "allows more",
		"go test ./...": "allows more",
		"touch a":       "allows more",
		"git push":      "it is red",
	} {
		grants, err := f.GrantsForCommand(strings.Fields(rule))
		if err == nil && grant.Join(grants) != want || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(rule, want)) {
			t.Errorf("%s: got %q, %v; want %q", rule, grants, err, want)
		}
	}
}
