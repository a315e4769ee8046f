package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tyba/internal/needs"
)

// A home is a scratch home directory with a repository at "app".
type home struct {
	t   *testing.T
	dir string
}

func newHome(t *testing.T) home {
	h := home{t, resolve(t.TempDir())}
	t.Setenv("HOME", h.dir)
	t.Setenv("USERPROFILE", h.dir)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	h.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")
	h.write("app/src/main.go", "")
	h.git("init -q -b main", "add -A", "commit -qm Start")
	return h
}

func (h home) path(name string) string { return filepath.Join(h.dir, name) }

func (h home) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h home) write(name, content string) {
	h.t.Helper()
	h.must(os.MkdirAll(filepath.Dir(h.path(name)), 0o755))
	h.must(os.WriteFile(h.path(name), []byte(content), 0o644))
}

func (h home) git(lines ...string) (output string) {
	h.t.Helper()
	for _, line := range lines {
		out, err := exec.Command(needs.Program(h.t, "git"), append([]string{"-C", h.path("app")}, strings.Fields(line)...)...).CombinedOutput()
		if output = strings.TrimSpace(string(out)); err != nil {
			h.t.Fatalf("git %s: %v\n%s", line, err, out)
		}
	}
	return output
}

func TestFind(t *testing.T) {
	h := newHome(t)
	h.write("plain/sub/file", "")
	h.git("worktree add -q ../second -b topic", "init -q ..")
	for _, c := range []struct{ dir, root, key, branch string }{
		{"app/src", "app", "app", "main"},
		{"second/src", "second", "app", "topic"},
		{"plain/sub", "plain/sub", "plain/sub", ""}, // though the home directory is a repository
	} {
		if p := Find(h.path(c.dir)); p.Root != h.path(c.root) || p.Key() != h.path(c.key) || p.Branch() != c.branch {
			t.Errorf("%s: got %+v with key %s on branch %q", c.dir, p, p.Key(), p.Branch())
		}
	}
}

func TestAStaleWorktreeClaimsNothing(t *testing.T) {
	h := newHome(t)
	h.git("worktree add -q ../second -b one", "worktree add -q ../third -b two")
	h.must(os.Remove(h.path("third/.git")))
	if got, want := Find(h.path("second")).Worktrees(), []string{h.path("app"), h.path("second")}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBranches(t *testing.T) {
	h := newHome(t)
	h.git("branch fix/packed", "pack-refs --all", "branch loose", "checkout -q --detach")
	p := Find(h.path("app"))
	for name, want := range map[string]bool{"fix/packed": true, "loose": true, "fix": false, "packed": false, "../../HEAD": false, "": false} {
		if p.HasBranch(name) != want {
			t.Errorf("HasBranch(%q) is %t", name, !want)
		}
	}
	if p.Branch() != "" {
		t.Errorf("a detached head is on %q", p.Branch())
	}
}

func TestTrackedLinks(t *testing.T) {
	h := newHome(t)
	h.write("app/later", "")
	blob := h.git("hash-object -w later")
	h.git("update-index --add --cacheinfo 120000,"+blob+",src/link", "add -N later")
	p := Find(h.path("app"))
	if links, ok := p.TrackedLinks(); !ok || !slices.Equal(links, []string{"src/link"}) {
		t.Errorf("got %v, %t", links, ok)
	}
	h.git("update-index --index-version 4")
	if links, ok := p.TrackedLinks(); !ok || !slices.Equal(links, []string{"src/link"}) {
		t.Errorf("with compressed names, got %v, %t", links, ok)
	}
	h.git("update-index --split-index")
	if _, ok := p.TrackedLinks(); ok {
		t.Error("a split index passed for known")
	}
}
