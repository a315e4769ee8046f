package config

import (
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"tyba/internal/environ"
)

func TestSettings(t *testing.T) {
	got, warnings, err := parse("f", []byte(`language = "pt_BR"
agent = { default = "Codex", env.allow = ["GH_TOKEN", "LD_LIBRARY_PATH"] }
risk.protected_branches = ["release/*"]
risk.red = ["make deploy"]
notifications.bell = false
history.retention_days = 30`))
	want := defaults()
	want.Language, want.Notify.Bell, want.History.RetentionDays = "pt_BR", false, 30
	want.Agent = Agent{Default: "codex", Env: Env{Allow: []environ.Pattern{"GH_TOKEN", "LD_LIBRARY_PATH"}}}
	want.Risk.ProtectedBranches, want.Risk.Red = []string{"release/*"}, []string{"make deploy"}
	if err != nil || warnings != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %q, %v\nwant %+v", got, warnings, err, want)
	}
}

func TestTheDefaultsCanBeWrittenAndRead(t *testing.T) {
	text, err := toml.Marshal(defaults())
	if err != nil {
		t.Fatal(err)
	}
	if _, warnings, err := parse("f", text); err != nil || warnings != nil {
		t.Errorf("%s gives %q, %v", text, warnings, err)
	}
}

func TestBrokenSettingsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"\n[risk":                                       "f, line 2: ",
		"\n\nrisk.red = 'curl'":                         `line 3: risk.red takes a list such as ["a", "b"], not this string`,
		"[risk]\nred = [1]":                             "line 2: risk.red takes text in quotes",
		"jail = 'yes'":                                  "jail takes true or false",
		"agent = 'codex'":                               "agent takes a table",
		"[agent.default]":                               "agent.default takes text in quotes",
		"history.retention_days = '7d'":                 "takes a whole number",
		"checkpoints.keep_days = 0":                     "checkpoints.keep_days cannot be 0",
		"checkpoints.max_total_mb = -1":                 "cannot be -1",
		"[history]\nmax_file_mb = 5":                    "write max_file_mb under [checkpoints]",
		"history.retention_days = -1":                   "cannot be -1",
		"history.retention_days = 9999999":              "cannot be 9999999",
		"\nagent.default = 'gemini'":                    `agent.default: "gemini" is no agent`,
		"agent.env.allow = [\n'A',\n'[B']":              `agent.env.allow: "[B" is neither`,
		"agent.env.allow = [1]":                         "agent.env.allow takes text in quotes",
		"language = 'fr'":                               `"fr" is no language`,
		"risk.refused = [' ']":                          "risk.refused",
		`risk.red = ["git 'push"]`:                      "risk.red",
		"risk.secret_paths = ['[a']":                    "risk.secret_paths",
		"language = “es”":                               "line 1: unexpected character U+201C",
		"\nlanguage =\u00a0'es'":                        "line 2: unexpected character U+00A0",
		"risk.red = ['CI=1 make']":                      "risk.red",
		"risk.red = ['make $TARGET']":                   "risk.red",
		"risk.red = ['make && make deploy']":            "risk.red",
		"risk.refused = ['Bash(git push:*)']":           "risk.refused",
		"risk.secret_paths = ['$HOME/vault']":           "write ~",
		"risk.secret_paths = ['produ\ufffdo']":          "as UTF-8",
		"risk.protected_branches = ['main, prod']":      "one branch",
		"risk.protected_branches = ['{prod,stage}']":    "one branch",
		"risk.protected_branches = ['refs/heads/prod']": "one branch",
		"risk.protected_branches = ['origin/main']":     "without its remote",
		"risk.protected_branches = ['release/']":        "one branch",
		"risk.protected_branches = ['HEAD']":            "one branch",
		"risk.protected_branches = ['pre\u2011prod']":   "U+2011",
		"risk.red = ['git\u00a0push']":                  "U+00A0",
		"risk.refused = ['git push \u2013force']":       "U+2013",
		"risk.refused = ['make \u201cdeploy\u201d']":    "U+201C",
		"risk.secret_paths = ['\u200bvault']":           "U+200B",
		"risk.secret_paths = ['~bob/vault']":            "write ~",
		"[history]\nretention_days = 9\njail = true":    `line 3: "history.jail" would have no effect: write jail above the first [table]`,
		"refused = ['curl']":                            "write refused under [risk]",
		"[risks]\nred = ['curl']":                       `line 1: "risks.red" would have no effect: write red under [risk]`,
		"[[risk.rules]]\nred = ['curl']":                "write red under [risk]",
		"[history]\nrisk.red = ['curl']":                "write red under [risk]",
		"risk = { jail = true }":                        "write jail above",
		"'risk.red' = ['curl']":                         "write red under [risk]",
		"[env]\nallow = ['A']":                          "write allow under [agent.env]",
		"risk.protected-branches = ['prod']":            "write protected_branches under [risk]",
	} {
		if _, _, err := parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestNothingLowersTheGate(t *testing.T) {
	got, warnings, err := parse("f", []byte("hooks = false\nrisk.green = ['curl']\nagent.env.allow = ['TYBA_HOOK_SOCKET']"))
	if err != nil || len(warnings) != 3 || !reflect.DeepEqual(got.Risk, defaults().Risk) {
		t.Errorf("got %+v, %q, %v", got, warnings, err)
	}
}

func TestUnusualEntriesThatCanMatchAreAccepted(t *testing.T) {
	_, warnings, err := parse("f", []byte(`risk.protected_branches = ["produção", "v[0-9]*", "team/origin/x"]
risk.secret_paths = ["~/Bob’s vault", "notes – private/**"]
risk.red = ["rm 'Report – 2024.pdf'", "./deploy-é.sh --prod"]
[future]
colour = "blue"`))
	if err != nil || len(warnings) != 1 {
		t.Errorf("got %q, %v", warnings, err)
	}
}
