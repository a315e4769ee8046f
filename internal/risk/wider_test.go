//go:build unix

package risk

import (
	"slices"
	"testing"

	"tyba/internal/api"
	"tyba/internal/grant"
	"tyba/internal/testkit"
)

func TestAPermissionHoldsOnlyForTheRemotesOfTheLaunch(t *testing.T) {
	for _, change := range []string{
		"remote set-url origin https://example.org/other.git", "remote set-url --push origin https://example.org/other.git",
		"config url.https://example.org/.pushInsteadOf https://example.com/", "config push.followTags true",
		"config remote.origin.push refs/heads/topic:refs/tags/topic",
	} {
		f := newFixture(t)
		if len(f.shell("git push origin topic").Permissions()) != 1 {
			t.Fatal("no permission covers a plain push")
		}
		if f.git(change); len(f.shell("git push origin topic").Permissions()) > 0 {
			t.Errorf("one still does after git %s", change)
		}
	}
	f := newFixture(t)
	f.git("config push.default upstream", "config branch.topic.merge refs/heads/main")
	f.expect("git push -f origin topic", "refused")

	f = newFixture(t)
	f.git("remote add fork https://example.org/other.git")
	for _, command := range []string{"git push fork topic", "gh pr create --fill"} {
		if len(f.shell(command).Permissions()) > 0 {
			t.Errorf("one covers %s", command)
		}
	}
}

func TestCleanKeepsWhatGitKeeps(t *testing.T) {
	f := newFixture(t)
	f.write(".gitignore", "build/\nvendor/\ntarget/\nout/\nobj/\n")
	f.write("vendor/patched.go", "")
	f.write("dist/unsaved.js", "")
	f.write("target/.git/HEAD", "")
	f.write("out/app.db", "")
	f.write("obj/.env", "")
	f.git("add -f vendor/patched.go")
	f.expect("rm -rf build", "yellow ⇒ clean")
	for _, dir := range []string{"vendor", "dist", "target", "out", "obj", "build/data.db"} {
		f.expect("rm -rf "+dir, "red")
	}
}

func TestATemporaryScriptIsReadWhenItIsJudged(t *testing.T) {
	f := newFixture(t)
	dir := t.TempDir()
	options := f.options()
	options.Env = append(options.Env, "TMPDIR="+dir)
	f.Classifier = New(options)
	for text, want := range map[string]string{"print(1)": "scripts", "import subprocess": "", "import helper": ""} {
		testkit.Write(t, dir+"/helper.py", "")
		testkit.Write(t, dir+"/try.py", text)
		if got := grant.Join(f.shell("python3 " + dir + "/try.py").Broad()); got != want {
			t.Errorf("%s is covered by %q, want %q", text, got, want)
		}
	}
}

// No grant of any breadth may pass what the tables call red or refused, unless it is a standing permission.
func TestBroadGrantsPassNothingRed(t *testing.T) {
	f := newFixture(t)
	broad := []grant.Grant{grant.New(grant.Project), grant.New(grant.Scripts), grant.New(grant.Clean)}
	all := append(slices.Clip(broad), grant.Parse("push *"), grant.Parse("pr"), grant.Parse("connect example.com"))
	for _, r := range readRows(t) {
		verdict := f.shell(r.command)
		if rest, _ := verdict.Given(broad); verdict.Level() >= api.Red && rest.Level() != verdict.Level() {
			t.Errorf("%s: broad grants make %s %s", r.where, r.command, rest.Level())
		}
		isGrave := slices.ContainsFunc(verdict.Findings, func(f api.Finding) bool { return f.Grave || f.Level == api.Refused })
		if rest, _ := verdict.Given(all); isGrave && rest.Level() < api.Red {
			t.Errorf("%s: permissions make %s %s", r.where, r.command, rest.Level())
		}
	}
}
