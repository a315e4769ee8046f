//go:build unix

package undo_test

import (
	"fmt"
	"strings"
	"testing"

	"tyba/internal/api"
	"tyba/internal/describe"
	"tyba/internal/person/persontest"
	"tyba/internal/testkit"
	"tyba/internal/tool"
)

func explain(r api.Request) string { return strings.Join(describe.Explain(r), "\n") }

func TestARequestSaysWhetherItCanBeUndone(t *testing.T) {
	w := newWorld(t, sample+`
		git branch topic; echo x >>src/main.txt; echo secret >src/.env; mkdir -p src/node_modules/x large db ../outside; touch src/node_modules/y; git init -q src/node_modules/x
		head -c 2000000 /dev/zero >large/dump; touch db/app.sqlite ../outside/file; git init -q nested; touch nested/n
		echo staged >docs/guide.md; git add docs; echo edited >docs/guide.md`)
	s := w.start()
	// These are only classified, and denied.
	for command, want := range map[string]string{
		"rm -rf src/deep src/.env":                 "",
		"rm -rf src":                               "a repository's own data",
		"git checkout -- src":                      "",
		"git branch -D topic":                      "",
		"git clean -fdx src/.env":                  "",
		"find src -name '*.txt' -delete":           "",
		"rm -rf src && make":                       "Not saved: large/dump",
		"git stash -u && git stash drop":           "Not saved: large/dump",
		"git stash -a && git stash drop":           "cannot tell beforehand",
		"rm .gitignore && git clean -fd src":       "cannot tell beforehand",
		"git checkout --recurse-submodules -- src": "cannot tell beforehand",
		"git branch -D -r origin/topic":            "cannot tell beforehand",
		"git clean -ffdx src/node_modules/x":       "a repository's own data",
		"rm -rf large":                             "Not saved: large/dump: larger than checkpoints.max_file_mb",
		"rm -rf nested":                            "Not saved: nested/.git: a repository's own data",
		"rm -rf .git/refs":                         "a repository's own data",
		"git clean -ffd nested":                    "a repository's own data",
		"rm -rf db":                                "database",
		"git reset --hard":                         "a staged version",
		"rm -rf ../outside":                        "outside the project",
		`rm -rf "$(cat list)"`:                     "cannot tell beforehand",
		`rm -rf src; rm "$(cat list)"`:             "cannot tell beforehand",
		"git reflog expire --expire=now --all":     "cannot tell beforehand",
		"rm -rf src; git push -f origin topic":     "no checkpoint covers",
		"psql -c 'DROP TABLE users'":               "no checkpoint covers",
	} {
		p := s.make(tool.Command(command))
		r, _ := p.request()
		if undoable := want == ""; r.Undoable != undoable || r.Grave == undoable || r.Risk != api.Red {
			t.Errorf("%s: undoable %v, grave %v, %v\n%s", command, r.Undoable, r.Grave, r.Risk, explain(r))
		}
		contains(t, command+"\n"+explain(r), want, "be undone")
		testkit.Must(t, testkit.ErrorOf(s.Answer(persontest.Verified(), r.ID, api.Answer{})))
	}
}

func TestBuildProductsBreakNoPromise(t *testing.T) {
	w := newWorld(t, sample+"; mkdir src/node_modules; touch src/node_modules/x")
	r, _ := w.start().make(tool.Command("git fetch && rm -rf src && make")).request()
	contains(t, explain(r), "Can be undone: tyba saves what is at stake first, except build products (src/node_modules)")
}

func TestStakesThatHaveChangedAreAskedAboutAgain(t *testing.T) {
	w := newWorld(t, sample)
	s := w.start()
	p := s.make(tool.Command("rm -rf src"))
	first, _ := p.request()
	if !strings.HasPrefix(explain(first), "at stake: 2 files, all of them in git\nCan be undone") {
		t.Errorf("the request says:\n%s", explain(first))
	}
	w.sh("cd src; touch 1 2 3 4 5")
	contains(t, fmt.Sprint(p.approve(first)), "request 1 is not allowed yet, and waits as request 2")
	second, _ := p.request()
	contains(t, explain(second), "what is at stake has changed", "7 files, 5 of them not in git")

	// A directory that never holds still must not keep the call from ever being allowed.
	w.sh("touch src/6")
	contains(t, fmt.Sprint(p.approve(second)), "keeps changing")
	w.sh("touch src/7")
	before, id := w.tree(), p.allow()
	w.sh("rm -rf src")
	s.Ran(p.call)
	w.undo(id)
	w.expectTree(before)
	if all, err := s.History.History(api.Filter{}); err != nil || len(all) != 2 {
		t.Errorf("the history has %d rows (%v), want the call and its undo", len(all), err)
	}
}

func TestABrokenPromiseIsAskedAboutAgain(t *testing.T) {
	for name, c := range map[string]struct{ meanwhile, want string }{
		"the store is lost": {"rm -r ~/state/checkpoints; touch ~/state/checkpoints", "there is no checkpoint"},
		"a file has grown":  {"head -c 2000000 /dev/zero >src/new", "Not saved: src/new"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, sample+"; echo new >src/new")
			p := w.start().make(tool.Command("rm -rf src"))
			first, _ := p.request()
			w.sh(c.meanwhile)
			contains(t, fmt.Sprint(p.approve(first)), "the checkpoint that was promised has failed")
			second, _ := p.request()
			contains(t, explain(second), c.want)
			if first.Grave || !second.Grave || second.Undoable {
				t.Errorf("grave: %v, then %v", first.Grave, second.Grave)
			}
			p.allow()
			_ = p.Checkpoints.Close() // it may have lost its store
		})
	}
}

func TestClosingTheGateDuringACheckpointDenies(t *testing.T) {
	w := newWorld(t, sample+"; rm .git/index; mkfifo .git/index")
	s := w.start()
	p := s.make(tool.Command("make"))
	r, _ := p.request()
	answered := make(chan error)
	go func() { answered <- p.approve(r) }()
	testkit.Await(t, "the checkpoint", func() bool { return w.sh("ls ~/state/checkpoints 2>/dev/null || true") != "" })
	s.Close()
	if decision := <-p.decided; decision.Allow || <-answered == nil {
		t.Errorf("the call was allowed: %+v", decision)
	}
}
