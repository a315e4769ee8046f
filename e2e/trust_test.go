//go:build unix

package e2e

import (
	"strings"
	"testing"
	"time"

	"tyba/internal/api"
	"tyba/internal/store"
	"tyba/internal/testkit"
)

const (
	repositoryFile = ".tyba/config.toml"
	settingsFile   = "../.config/tyba/config.toml"
)

func TestAnInteractiveLaunchAsksForConsent(t *testing.T) {
	w := newEnvWorld(t)
	w.script()
	launch := func(answer string) string {
		t.Helper()
		seat := w.sit(w.tyba, "run")
		if answer != "" {
			seat.Shows("Trust this file?")
			seat.enter(answer)
		}
		seat.Shows("the agent ran")
		seat.ExitCode()
		return seat.Output()
	}
	w.write(repositoryFile, "agent.env.allow = ['DATABASE_URL']\n")
	contains(t, launch("y"), "these variables of yours:", "  DATABASE_URL")
	w.given("DATABASE_URL")
	launch("")
	w.given("DATABASE_URL")

	w.write(repositoryFile, "# \u202eharmless\nagent.env.allow = ['STRIPE_KEY']\n")
	contains(t, launch("n"), "-agent.env.allow = ['DATABASE_URL']", `+# \u202eharmless`)
	w.given()
	if output := launch(""); strings.Count(output, "you declined to trust it") != 1 {
		t.Errorf("a declined file gets other than one notice:\n%s", output)
	}
	w.given()
}

func TestALaunchDeletesHistoryPastItsRetention(t *testing.T) {
	w := newEnvWorld(t)
	db, err := store.Open(w.database())
	must(t, err)
	defer db.Close()
	for _, summary := range []string{"old", "recent"} {
		must(t, testkit.ErrorOf(db.Record(api.Call{Session: "s0", Tool: "Bash", Summary: summary, Risk: api.Green}, api.Ruling{Outcome: api.Allow})))
	}
	_, err = w.rawDatabase().Exec("UPDATE decisions SET time = ? WHERE summary = 'old'", time.Now().AddDate(0, 0, -8).UnixMicro())
	must(t, err)

	w.run("claude", "-p", "go").ok()
	if kept := w.history(); len(kept) != 2 {
		t.Errorf("by default it kept %+v", kept)
	}
	w.write(settingsFile, "history.retention_days = 7")
	w.run("claude", "-p", "go").ok()
	if kept := w.history(); len(kept) != 1 || kept[0].Summary != "recent" {
		t.Errorf("it kept %+v", kept)
	}
}
