//go:build unix

package e2e

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"tyba/internal/api"
)

func TestRiskSettingsTakeEffect(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("../real/key", "")
	must(t, os.Symlink("real", w.path("../linked")))
	w.write(settingsFile, `[risk]
protected_branches = ["trunk", "release/*"]
secret_paths = ["config/prod/", "*.dump", "~/vault", "~/linked", "~/linked/*.old", "../beside"]
red = ["git log *", "just rel*", "npm run 'db seed'", "./scripts/ship.sh", "go generate:*", "ls ~/project"]
refused = ["kubectl delete", "terraform apply", "git push --force", "python tool.py wipe"]`)
	cases := []struct {
		command string
		want    api.Level
	}{
		{"git push -f origin trunk", api.Refused},
		{"git push origin :release/1/2", api.Refused},
		{"git push -f origin main", api.Red},

		{"cat config/prod/db.yml", api.Red},
		{"cat config/dev/db.yml", api.Green},
		{"cat data/today.dump", api.Red},
		{"cat ~/vault/a", api.Red},
		{"cat ~/linked/key", api.Red},
		{"cat ~/real/key", api.Red},
		{"cat ../beside/key", api.Red},

		{"git log", api.Red},
		{"git -C . log -p | head", api.Red},
		{"git commit -m log", api.Yellow},
		{"just release", api.Red},
		{"just test", api.Yellow},
		{`npm run "db seed"`, api.Red},
		{"timeout 5 scripts/ship.sh now", api.Red},
		{"bash scripts/ship.sh", api.Red},
		{"go generate ./...", api.Red},
		{"ls -l ~/project/", api.Red},

		{"kubectl -n prod delete pod a", api.Refused},
		{"kubectl -n prod get pod delete", api.Red},
		{"sh -c 'terraform -chdir=a apply'", api.Refused},
		{"git push origin topic --force", api.Refused},
		{"git push origin topic", api.Red},
		{"uv run python3 ./tool.py wipe", api.Refused},
	}
	var input strings.Builder
	for _, c := range cases {
		must(t, json.NewEncoder(&input).Encode(map[string]string{"command": c.command}))
	}
	check := w.command(w.tyba, "check", "--jsonl")
	check.Stdin = strings.NewReader(input.String())
	verdicts := json.NewDecoder(strings.NewReader(w.launch(check).ok().stdout.String()))
	for _, c := range cases {
		var got struct {
			Risk    api.Level
			Reasons []string
		}
		must(t, verdicts.Decode(&got))
		if got.Risk != c.want {
			t.Errorf("%s is %v, want %v: %q", c.command, got.Risk, c.want, got.Reasons)
		}
	}
}

func TestASessionGoesByTheSettings(t *testing.T) {
	t.Parallel()
	needAgent(t, "codex")
	w := newWorld(t)
	model := w.script(shells("mkdir refused", "touch raised")...)
	w.write(settingsFile, `language = "es"
agent.default = "codex"
risk = { red = ["touch raised"], refused = ["mkdir"] }
notifications = { after_seconds = 0, desktop = false, command = 'echo "$TYBA_RISK $TYBA_TITLE" > title && mv title notice' }`)

	session := w.start(append([]string{"--grant", "edit", "run"}, batch("codex")[1:]...)...)
	request := w.awaitRequest("touch raised")
	await(t, "the notice", func() bool { return w.exists("../notice") })
	w.deny(request)
	session.ok()

	contains(t, w.read("../notice"), "red ", "aprobación")
	contains(t, strings.Join(model.Results(), "\n"), "your settings refuse mkdir")
	if w.exists("refused") || w.exists("raised") {
		t.Error("a call ran that the settings forbid")
	}
}
