//go:build unix

package e2e

import (
	"strings"
	"testing"
)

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
