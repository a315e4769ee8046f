//go:build unix

package e2e

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"tyba/internal/risk"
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
		want    risk.Level
	}{
		{"git push -f origin trunk", risk.Refused},
		{"git push origin :release/1/2", risk.Refused},
		{"git push -f origin main", risk.Red},

		{"cat config/prod/db.yml", risk.Red},
		{"cat config/dev/db.yml", risk.Green},
		{"cat data/today.dump", risk.Red},
		{"cat ~/vault/a", risk.Red},
		{"cat ~/linked/key", risk.Red},
		{"cat ~/real/key", risk.Red},
		{"cat ../beside/key", risk.Red},

		{"git log", risk.Red},
		{"git -C . log -p | head", risk.Red},
		{"git commit -m log", risk.Yellow},
		{"just release", risk.Red},
		{"just test", risk.Yellow},
		{`npm run "db seed"`, risk.Red},
		{"timeout 5 scripts/ship.sh now", risk.Red},
		{"bash scripts/ship.sh", risk.Red},
		{"go generate ./...", risk.Red},
		{"ls -l ~/project/", risk.Red},

		{"kubectl -n prod delete pod a", risk.Refused},
		{"kubectl -n prod get pod delete", risk.Red},
		{"sh -c 'terraform -chdir=a apply'", risk.Refused},
		{"git push origin topic --force", risk.Refused},
		{"git push origin topic", risk.Red},
		{"uv run python3 ./tool.py wipe", risk.Refused},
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
			Risk    risk.Level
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
