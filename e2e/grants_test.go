//go:build unix

package e2e

import (
	"slices"
	"testing"

	"tyba/internal/api"
)

func (w *world) grants() (listed []string) {
	for _, g := range jsonLines[[]api.Grant](w, "grants", "--json")[0] {
		listed = append(listed, string(g.Scope)+" "+g.Name.String())
	}
	return listed
}

func TestAProjectsGrantServesBothAgentsAndEveryWorktree(t *testing.T) {
	t.Parallel()
	needAgent(t, "claude")
	needAgent(t, "codex")
	w := newWorld(t)
	w.shell("git worktree add -q ../feature")
	w.script(shells("touch ran")...)
	inMain, inWorktree := w.start(batch("claude")...), w.command(w.tyba, batch("codex")...)
	inWorktree.Dir = w.path("../feature")
	other := w.launch(inWorktree)
	await(t, "both requests", func() bool { return len(w.pending()) == 2 })

	w.approve(w.pending()[0], "--always")
	if _, _ = inMain.ok(), other.ok(); !w.exists("ran") || !w.exists("../feature/ran") {
		t.Errorf("not both ran: %s\n%s", inMain, other)
	}
}

func TestGrantsTakeEffectAtOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start("--grant", "go test", "demo")
	id := w.awaitRequest("greet.sh").Session
	w.hook(id, bashEvent("go test ./...")).ok()

	waiting := w.hook(id, bashEvent("npm run lint"))
	w.awaitRequest("npm run lint")
	w.run("grants", "add", "--scope", "user", "npm run lint").ok()
	waiting.ok()
	if got, want := w.grants(), []string{"user npm run lint", "session go test"}; !slices.Equal(got, want) {
		t.Errorf("the grants are %q, want %q", got, want)
	}

	w.run("grants", "revoke", "go test").ok()
	w.hook(id, bashEvent("go test ./..."))
	w.awaitRequest("go test")
	w.run("grants", "revoke", "go test").exits(1, "no grant")
}
