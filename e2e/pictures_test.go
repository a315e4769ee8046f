//go:build unix && pictures

package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"tyba/internal/api"
	"tyba/internal/scripted"
)

// TestPictures takes the docs' pictures from real agents in tmux:
//
//	go test ./e2e -tags pictures -run TestPictures
func TestPictures(t *testing.T) {
	needAgent(t, "claude")
	needAgent(t, "codex")
	w := newWorld(t)
	tmux := w.newTmux("set -g status off\nset -g default-size 96x26\nset -g base-index 1\nset -g default-terminal tmux-256color\n")
	tmux.run("new-session", "-d", "-s", "work", "tyba")
	open := func(project, branch string, turns []scripted.Turn, command ...string) {
		w.project = w.home + "/src/" + project
		w.write("go.mod", "module "+project+"\n")
		w.write("migrations/001_orders.sql", "CREATE TABLE orders (id integer);\n")
		w.shell("git init -q -b " + branch + " && git add -A && git commit -qm Start")
		w.write("migrations/002_refunds.sql", "CREATE TABLE refunds (id integer);\n")
		w.script(turns...)
		tmux.run(append(append([]string{"new-window", "-d", "-c", w.project, "env"}, w.env...), command...)...)
	}

	open("shop", "refunds", shells("git status --short && rm -rf migrations && go generate ./..."), "tyba", "claude", "--permission-mode", "default")
	shop := w.awaitStatus(api.Idle)
	open("blog", "main", shells("sleep 600"), append([]string{"tyba"}, batch("claude")...)...)
	w.awaitStatus(api.Running)
	w.run("send", string(shop.ID), "Regenerate the migrations").ok()
	w.awaitRequest("rm -rf")
	open("api", "main", shells("go test ./..."), append([]string{"tyba"}, batch("codex")...)...)
	w.awaitRequest("go test")
	open("notes", "main", nil, "tyba", "shell")
	tmux.run("send-keys", "-t", "work:5", "codex --no-daemon", "Enter")

	tmux.photograph("work:1", "inbox", "tyba codex", "allow once")
	tmux.photograph("work:2", "card", "allow once")
}

func (s tmuxServer) photograph(pane, name string, texts ...string) {
	t := s.w.t
	for _, text := range texts {
		await(t, text+" in the "+name, func() bool { return strings.Contains(s.run("capture-pane", "-p", "-t", pane), text) })
	}
	draw := exec.Command("go", "run", "tyba/scripts/picture", "-width", "96")
	draw.Stdin, draw.Stderr = strings.NewReader(s.run("capture-pane", "-epN", "-t", pane)), os.Stderr
	svg, err := draw.Output()
	must(t, err)
	must(t, os.WriteFile("../docs/images/"+name+".svg", svg, 0o644))
}
