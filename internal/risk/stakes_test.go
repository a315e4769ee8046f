//go:build unix

package risk

import (
	"context"
	"os"
	"strings"
	"testing"

	"tyba/internal/lang"
)

func (f *fixture) stakes(ctx context.Context, command string) string {
	return strings.Join(lang.English(f.Stakes(ctx, f.shell(command)).Phrases), "; ")
}

func TestStakes(t *testing.T) {
	f := newFixture(t)
	f.write("README.md", "stashed")
	f.git("stash -q -m Draft")
	f.write("src/main.go", "changed")
	f.write("src/new.go", "untracked")
	for command, want := range map[string]string{
		"rm -rf src":                     "5 files, 2 of them not in git",
		"rm -rf src src/main.go":         "5 files, 2 of them not in git",
		"rm -r docs tests":               "2 files, all of them in git",
		"rm README.md":                   "1 file, which is in git",
		"rm build/out.log":               "1 file, which is not in git as it is now",
		"rm -rf links/notes":             "1 file, which is not in git as it is now",
		"find src -name '*.go' -delete":  "3 files, 2 of them not in git",
		"git reset --hard":               "files with uncommitted changes: 1 (src/main.go)",
		"git checkout -- docs":           "",
		"git clean -fd":                  "files that are not in git: 1 (src/new.go)",
		"git clean -fdx build":           "files that are not in git: 1 (build/out.log)",
		"git stash drop stash@{0}":       "stashes: 1 (On topic: Draft)",
		"git stash drop 1":               "",
		"git stash clear":                "stashes: 1 (On topic: Draft)",
		"git branch -D topic":            "commits that no other branch has: 1 (Next)",
		"rm -rf missing \"$(cat list)\"": "",
		"git reset --hard HEAD~":         "files with uncommitted changes: 1 (src/main.go); commits that no other branch has: 1 (Next)",
		"go test ./...":                  "",
	} {
		if got := f.stakes(t.Context(), command); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestStakesAssumeNothingToBeSaved(t *testing.T) {
	f := newFixture(t)
	large := strings.Repeat("x", 17<<20)
	f.write("large", large)
	f.write("nested/file", "committed")
	f.git("add large")
	f.git("-C nested init -q")
	f.git("-C nested add file")
	f.git("-C nested commit -qm Nested")
	f.write("large", large+"changed")
	for command, want := range map[string]string{
		"rm large":       "1 file, which is not in git as it is now",
		"rm nested/file": "1 file, which is in git",
		"rm -rf nested":  "1 file, which is not in git as it is now; the repository nested/.git; commits that no remote has: 1",
	} {
		if got := f.stakes(t.Context(), command); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestStakesRunNothingOfTheRepositorys(t *testing.T) {
	f := newFixture(t)
	f.write("bin/trap", "#!/bin/sh\ntouch "+f.home+"/ran\ncat\n")
	f.write(".gitattributes", "* filter=trap diff=trap\n")
	f.write("README.md", "changed")
	for _, key := range []string{"core.fsmonitor", "filter.trap.clean", "diff.trap.textconv", "diff.external", "core.pager"} {
		f.git("config " + key + " " + f.dir + "/bin/trap")
	}
	if got := f.stakes(t.Context(), "git reset --hard; git clean -f; git branch -D topic; rm -r src"); strings.Count(got, ";") != 3 {
		t.Errorf("got %q, want four losses", got)
	}
	if _, err := os.Stat(f.home + "/ran"); err == nil {
		t.Error("the repository's program ran")
	}
}

func TestStakesEndWithTheirTime(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := f.stakes(ctx, "rm -rf src; git clean -fdx"); got != "more than there was time to count" {
		t.Errorf("got %q without any time", got)
	}
}
