//go:build unix

package risk

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"tyba/internal/agent/agents"
	"tyba/internal/api"
	"tyba/internal/git"
	"tyba/internal/tool"
)

func (f *fixture) reopen(change func(*Options)) {
	options := f.options()
	change(&options)
	f.Classifier = New(options)
}

func TestTheCallsDirectoryIsOnlyABase(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ cwd, command, want string }{
		{"app/src", "cat ../README.md", "green"},
		{"notes", "cat diary.txt", "yellow ⇒ read ~/notes"},
		{"notes", "touch new.txt", "red"},
		{"notes", "make", "yellow ⇒ make, work ~/notes"},
		{".aws", "cat credentials", "red"},
	} {
		call := tool.Command(c.command)
		call.Cwd = f.home + "/" + c.cwd
		expect(t, c.cwd+": "+c.command, f.Classify(call), c.want)
	}
}

func TestTheHomeDirectoryIsNoProject(t *testing.T) {
	f := newFixture(t)
	f.reopen(func(o *Options) { o.Dir, o.AddDirs = f.home, []string{"/", "~"} })
	f.expect("cat notes/diary.txt", "yellow ⇒ read ~/notes")
	f.expect("touch new.txt", "red")
}

func TestAddedDirectoriesBelongToTheProject(t *testing.T) {
	f := newFixture(t)
	f.reopen(func(o *Options) { o.AddDirs = []string{"../notes"} })
	f.expect("cat ../notes/diary.txt", "green")
	f.expect("touch ../notes/new.txt", "yellow ⇒ edit")
}

func TestALaterWorktreeTakesOneGrant(t *testing.T) {
	f := newFixture(t)
	f.git("worktree add -q ../second main")
	f.expect("cd ../second && git status && cat README.md", "yellow ⇒ worktree ~/second")
	f.expect("touch ../second/new.txt", "yellow ⇒ edit, worktree ~/second")
	f.reopen(func(*Options) {})
	f.expect("cd ../second && git status && cat README.md", "green")
}

func TestGitIsGreenOnlyInTheProjectsRepository(t *testing.T) {
	f := newFixture(t)
	f.git("init -q vendor/lib", "init -q --bare vendor/bare")
	f.expect("git -C vendor/lib status", "yellow ⇒ work ~/app/vendor/lib")
	f.expect("cd vendor/bare && git log", "yellow ⇒ work ~/app/vendor/bare")
}

func TestAProgramThatResolvesIntoTheProjectIsNeverGreen(t *testing.T) {
	f := newFixture(t)
	f.reopen(func(o *Options) { o.Env = append(o.Env, "PATH="+f.dir+"/bin:/usr/bin:/bin") })
	f.expect("ls", "green")
	f.expect("cp bin/tool bin/other", "yellow ⇒ edit")
	f.expect("cp bin/tool bin/ls; ls", "red")
	f.write("bin/ls", "")
	f.expect("ls", "yellow ⇒ run bin/ls")
}

func TestAFileNamedLikeAFlagIsSeenAsOne(t *testing.T) {
	f := newFixture(t)
	f.write("docs/-oout", "")
	f.expect("cd docs && sort *", "yellow ⇒ edit")
	f.expect("cd docs && ls | xargs sort", "asks")
}

func TestWhatGitListsMayBeATrackedLink(t *testing.T) {
	f := newFixture(t)
	f.expect("git ls-files | xargs cat", "green")
	f.git("add -f links/key")
	f.expect("git ls-files | xargs cat", "red")
}

func TestABranchMayShareItsNameWithAFile(t *testing.T) {
	f := newFixture(t)
	f.expect("git checkout docs", "red")
	f.git("branch docs")
	f.expect("git checkout docs", "yellow ⇒ git local")
	f.expect("git checkout docs README.md", "red")
}

func TestABarePushFollowsGitsConfiguration(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ setup, command, rule string }{
		{"status", "git push", "push"},
		{"status", "git push -f", "overwrite-branch"},
		{"config branch.topic.merge refs/heads/main", "git push", "push"},
		{"status", "git -c push.default=upstream push", "push-protected"},
		{"config push.default upstream", "git push -f", "overwrite-protected"},
		{"config push.default matching", "git push", "push-protected"},
		{"config remote.origin.push +HEAD:main", "git push", "overwrite-protected"},
		{"checkout -q main", "git push origin HEAD", "push-protected"},
	} {
		f.git(c.setup)
		if findings := f.shell(c.command).Findings; findings[len(findings)-1].Rule != c.rule {
			t.Errorf("%s after %s: %v, want %s", c.command, c.setup, findings, c.rule)
		}
	}
}

func TestTheUsersSettingsOnlyRaise(t *testing.T) {
	f := newFixture(t)
	f.reopen(func(o *Options) {
		o.ProtectedBranches, o.SecretPaths = []string{"release/*"}, []string{"*.csv", "~/notes"}
		o.Rules = []Rule{{Command: "make release"}, {Command: "git log"}, {Command: "terraform destroy", Refuses: true}}
	})
	f.expect("git push -f origin release/1", "refused")
	f.expect("git push -f origin main", "red")
	f.expect("cat data/rows.csv", "red")
	f.expect("cat links/notes/diary.txt", "red")
	f.expect("make -j2 test release", "red")
	f.expect("env git -C . log", "red")
	f.expect("git status", "green")
	f.expect("bash -c 'terraform destroy'", "refused")
}

func TestAnAliasIsFoundWhereverGitFindsIt(t *testing.T) {
	f := newFixture(t)
	f.write("../work.gitconfig", "[alias]\nship = push --force origin main\n")
	f.write("../main.gitconfig", "[alias]\nland = push --force origin main\n")
	f.write("../xdg/git/config", `[alias]
	send = push --force origin main
[includeIf "gitdir:~/app/"]
	path = ~/work.gitconfig
[includeIf "onbranch:main"]
	path = ~/main.gitconfig`)
	f.reopen(func(o *Options) { o.Env = append(o.Env, "XDG_CONFIG_HOME="+f.home+"/xdg") })
	f.expect("git send", "refused")
	f.expect("cd src && git ship", "refused")
	f.expect("git land", "yellow ⇒ git land")
	f.expect("git checkout main && git land", "red")

	// Other repositories, broken or many, hide nothing in this one.
	f.git("init -q ../broken")
	f.write("../broken/.git/config", "[broken")
	f.expect("git -C ../broken lg; git send", "refused")
	var others strings.Builder
	for i := range 10 {
		f.git(fmt.Sprint("init -q ../other", i))
		fmt.Fprintf(&others, "git -C ../other%d lg; ", i)
	}
	f.expect(others.String()+"git send", "refused")
	f.expect(others.String()+"git -C ../other9 send", "red")

	f.write("../xdg/git/config", "[broken")
	f.expect("git send", "red")
	f.expect("git push --force origin main", "refused")
}

func TestGreenCallsStartNoProcess(t *testing.T) {
	f := newFixture(t)
	asked := false
	find := f.places.Git
	f.places.Git = func() git.Program {
		asked = true
		return find()
	}
	for _, r := range readRows(t) {
		asked = false
		if f.shell(r.command).Level() == api.Green && asked {
			t.Errorf("%s is green, and asks git", r.command)
		}
	}
	if f.shell("git st"); !asked {
		t.Error("an alias was judged without git")
	}
}

func TestAnAliasIsFoundInARepositoryThatGitDistrusts(t *testing.T) {
	f := newFixture(t)
	f.git("config alias.send !rm")
	if os.Chown(f.dir, 12345, 12345) != nil {
		t.Skip("only root can give a repository away")
	}
	f.expect("git send -rf src", "red")
}

func TestNoGitThatAJailCanWriteIsRun(t *testing.T) {
	f := newFixture(t)
	f.write("../shared/git", "#!/bin/sh\n: > "+f.home+"/ran\n")
	f.reopen(func(o *Options) {
		o.Env, o.Writable = append(o.Env, "PATH="+f.home+"/shared:/usr/bin"), []string{"~/shared"}
	})
	f.expect("git pf origin main", "refused")
	if _, err := os.Stat(f.home + "/ran"); err == nil {
		t.Error("it ran")
	}
}

func TestASyntaxCheckObeysRubysFirstLine(t *testing.T) {
	f := newFixture(t)
	f.write("plain.rb", "#!/usr/bin/env ruby -w\n")
	f.write("loads.rb", "#!/usr/bin/ruby -r./other\n")
	f.expect("ruby -c plain.rb", "green")
	f.expect("ruby -c loads.rb", "yellow ⇒ run loads.rb")
}

func TestOverwritingADatabaseIsRed(t *testing.T) {
	f := newFixture(t)
	f.write("data/app.db", "")
	f.expect("cp data/backup.db data/app.db", "red")
	f.expect("sqlite3 data/app.db 'select 1'", "yellow")
	expect(t, "Write", f.Classify(agents.DecodeCall("Write", []byte(`{"file_path":"data/app.db","content":""}`))), "red")
}

func TestAReleaseBuildOfCPublishesNothing(t *testing.T) {
	f := newFixture(t)
	f.write("CMakeLists.txt", "")
	f.expect("make release", "yellow ⇒ make release")
}
