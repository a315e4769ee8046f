//go:build unix

package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"tyba/internal/needs"
	"tyba/internal/terminal/terminaltest"
)

// A tmuxServer is a world's own tmux.
type tmuxServer struct {
	w    *world
	args []string
}

func (w *world) newTmux(settings string) tmuxServer {
	needs.Program(w.t, "tmux")
	w.write("../tmux.conf", settings)
	server := tmuxServer{w, []string{"-u", "-S", w.root + "/tmux", "-f", w.home + "/tmux.conf"}}
	w.t.Cleanup(func() { _ = w.command("tmux", append(server.args, "kill-server")...).Run() })
	return server
}

func (s tmuxServer) run(args ...string) string {
	s.w.t.Helper()
	return s.w.launch(s.w.command("tmux", append(s.args, args...)...)).ok().stdout.String()
}

func TestTmuxNamesAPaneAndJumpsToIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	manual, err := os.ReadFile("../docs/inbox.md")
	must(t, err)
	tmux := w.newTmux(regexp.MustCompile("(?s)```tmux\n(.*?)```").FindStringSubmatch(string(manual))[1])
	tmux.run("new-session", "-d", "-s", "agents", "cat", ";", "new-window", "-d", "tyba demo")
	tmux.run("new-session", "-d", "-s", "desk", "tyba")
	w.awaitRequest("")
	client := terminaltest.Start(t, w.command("tmux", append(tmux.args, "attach", "-t", "desk")...), 120, 40)
	jumped := func() bool { return tmux.run("list-clients", "-F", "#S:#I.#P") == "agents:1.0\n" }

	client.Shows("tyba: 1 waiting")
	client.Shows("agents:1.0")
	client.Type("o")
	await(t, "the jump", jumped)
	client.Hides("Sessions")

	// The popup gets out of the way after a jump.
	tmux.run("select-window", "-t", "agents:0")
	const popupCorner = "┌"
	client.Type("\x02a")
	client.Shows(popupCorner)
	client.Shows("agents:1.0")
	client.Type("o")
	await(t, "the jump from the popup", jumped)
	client.Hides(popupCorner) // its frame outlasts the inbox, and takes the keys until it goes

	// The leader gets through tmux and its popup.
	client.Type("\x02a")
	client.Shows("Sessions")
	client.Until("the popup's answers", func() bool {
		_, popup, _ := strings.Cut(client.Screen(), "Sessions")
		return strings.Contains(popup, "│ ctrl+q")
	})
	client.Type("\x11n")
	client.Shows("Denied: ")
}
