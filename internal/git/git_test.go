//go:build unix

package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tyba/internal/needs"
	"tyba/internal/testkit"
)

func nowhere(string) bool { return false }

func TestConfigIsWhatGitObeys(t *testing.T) {
	needs.Program(t, "git")
	home, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	testkit.Write(t, home+"/extra", "\ufeff[alias]\r\n\tco = checkout ; a comment\r\n")
	testkit.Write(t, home+"/work", "[alias]\nship = push --force origin main\n")
	testkit.Write(t, home+"/xdg/git/config", `[Push] Default = simple
[include]
	path = ~/extra
	path = ../missing
[includeIf "gitdir:~/app/"]
	path = ~/work
[remote "Origin"]
	mirror
	push = "a#b" # a comment
[alias]
	say = "!echo \"hi\""
	long = push \
--force
`)
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "XDG_CONFIG_HOME=" + home + "/xdg", "GIT_CONFIG_NOSYSTEM=1", "GIT_DIR=/elsewhere"}
	program := Find(env, nowhere)
	for _, line := range []string{"init -q app", "-C app config push.default upstream"} {
		_, err := program.Run(t.Context(), home, strings.Fields(line)...)
		testkit.Must(t, err)
	}
	config, err := program.Config(t.Context(), home+"/app")
	testkit.Must(t, err)
	for key, want := range map[string]string{
		"push.default": "upstream", "alias.co": "checkout", "alias.say": `!echo "hi"`, "alias.long": "push --force",
		"alias.ship": "push --force origin main", "remote.Origin.push": "a#b", "remote.Origin.mirror": "true", "user.name": "",
	} {
		if got := config.Get(key); got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
	if got := slices.Sorted(slices.Values(config.Includes())); !slices.Equal(got, []string{home + "/xdg/missing", "~/extra", "~/work"}) {
		t.Errorf("it includes %q", got)
	}
}

func TestAGitThatAnAgentCouldWriteIsNotRun(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	t.Chdir(dir)
	testkit.Write(t, dir+"/project/git", "#!/bin/sh\n")
	testkit.Must(t, os.Chmod(dir+"/project/git", 0o700))
	testkit.Must(t, os.Mkdir(dir+"/bin", 0o700))
	testkit.Must(t, os.Symlink(dir+"/project/git", dir+"/bin/git"))
	inProject := func(path string) bool { return strings.HasPrefix(path, dir+"/project") }
	program := Find([]string{"PATH=project:" + dir + "/project:" + dir + "/bin"}, inProject)
	if program.path != "" && program.path != "/usr/bin/git" {
		t.Errorf("it would run %s", program.path)
	}
}
