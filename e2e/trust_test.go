//go:build unix

package e2e

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"tyba/internal/api"
	"tyba/internal/store"
)

const (
	repositoryFile = ".tyba/config.toml"
	settingsFile   = "../.config/tyba/config.toml"
)

func TestABatchLaunchUsesOnlyATrustedFile(t *testing.T) {
	w := newEnvWorld(t)
	w.run("trust", "--yes").exits(1, "nothing to trust")
	w.write(repositoryFile, "agent.env.allow = ['DATABASE_URL', 'NODE_*']\nhooks = false\n")
	w.run("claude", "-p", "go").exits(0, "is ignored, because you have not trusted it", `line 2: the unknown key "hooks"`)
	w.given()

	w.run("trust").exits(1, "--yes")
	contains(t, w.run("trust", "--yes").ok().stdout.String(), "│ hooks = false", "these variables of yours:\n      DATABASE_URL, NODE_*", "that adds:\n      DATABASE_URL\n")
	w.run("claude", "-p", "go").ok()
	w.given("DATABASE_URL")

	w.write(repositoryFile, "agent.env.allow = ['*']\n")
	w.run("claude", "-p", "go").exits(0, "it has changed since you trusted it")
	w.given()
	contains(t, w.run("trust", "--yes").ok().stdout.String(), "+agent.env.allow = ['*']", "that adds:\n      DATABASE_URL, STRIPE_KEY, STRIPE_URL")
	w.run("claude", "-p", "go").ok()
	w.given("DATABASE_URL", "STRIPE_KEY", "STRIPE_URL")

	w.run("untrust").ok()
	w.run("claude", "-p", "go").exits(0, "you have not trusted it")
	w.given()
}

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

func TestAFileThatIsNoRegularFileGrantsNothing(t *testing.T) {
	w := newEnvWorld(t)
	w.write(repositoryFile, "agent.env.allow = ['DATABASE_URL']")
	w.run("trust", "--yes").ok()
	must(t, os.Rename(w.path(repositoryFile), w.path("moved")))
	for cause, create := range map[string]func() error{
		"a symbolic link": func() error { return os.Symlink("../moved", w.path(repositoryFile)) },
		"a pipe":          func() error { return syscall.Mkfifo(w.path(repositoryFile), 0o600) },
	} {
		must(t, create())
		w.run("trust", "--yes").exits(1, cause)
		w.run("claude", "-p", "go").exits(0, cause)
		w.given()
		must(t, os.Remove(w.path(repositoryFile)))
	}
}

func TestRunStartsTheDefaultAgent(t *testing.T) {
	w := newEnvWorld(t)
	w.pretend("claude", "echo I am claude")
	w.pretend("codex", "echo I am codex")
	starts := func(agent string) {
		t.Helper()
		contains(t, w.run("run", "--version").ok().stdout.String(), "I am "+agent)
	}
	starts("claude")
	w.write(settingsFile, "agent.default = 'codex'")
	starts("codex")
	w.write(repositoryFile, "agent.default = 'claude_code'")
	starts("codex")
	w.run("trust", "--yes").ok()
	starts("claude")
}

func TestTheUsersSettings(t *testing.T) {
	w := newEnvWorld(t)
	contains(t, w.run("config").ok().stdout.String(), w.path(settingsFile), "default = 'claude'", "retention_days = 0")
	w.write(settingsFile, "\ufeff[risk]\r\nred = ['make deploy']\r\ngreen = ['curl']\r\n")
	contains(t, w.run("config").exits(0, `line 3: the unknown key "risk.green"`).stdout.String(), "red = ['make deploy']", "['main', 'master']")

	w.write(settingsFile, "[risk]\nred = 'make deploy'")
	w.run("claude", "-p", "go").exits(1, "line 2: risk.red takes a list")
	must(t, os.Remove(w.path(settingsFile)))
	must(t, os.Symlink("moved.toml", w.path(settingsFile)))
	w.run("claude", "-p", "go").exits(1, "cannot read your settings")
	if w.exists("given") {
		t.Error("an agent started without the user's rules")
	}
}

func TestALaunchDeletesHistoryPastItsRetention(t *testing.T) {
	w := newEnvWorld(t)
	db, err := store.Open(w.database())
	must(t, err)
	defer db.Close()
	for _, summary := range []string{"old", "recent"} {
		must(t, db.Record(api.Call{Session: "s0", Tool: "Bash", Summary: summary, Risk: api.Green}, api.Ruling{Outcome: api.Allow}))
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
