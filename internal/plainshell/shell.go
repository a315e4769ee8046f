// Package plainshell starts the user's shell with OSC 133 marks added, and watches
// for an agent or ssh to run in it. Nothing here has any say in a decision.
package plainshell

import (
	"crypto/rand"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

var (
	//go:embed startup/marks.bash
	bashStartup string
	//go:embed startup/marks.zsh
	zshStartup string
	//go:embed startup/marks.fish
	fishStartup string
)

// A Shell is ready to be started.
type Shell struct {
	Command *exec.Cmd
	// author is in this shell's marks, and in nobody else's.
	author string
}

// Prepare returns the shell of that name or path, set to read the user's own
// start-up files and then add its marks. What it needs for that goes in dir.
func Prepare(name, dir string) (Shell, error) {
	shell := Shell{Command: exec.Command(name), author: "tyba-" + rand.Text()}
	cmd := shell.Command
	cmd.Env = append(os.Environ(), "TYBA_MARK_AUTHOR="+shell.author)
	var err error
	switch filepath.Base(name) {
	case "bash":
		file := filepath.Join(dir, "bashrc")
		cmd.Args = append(cmd.Args, "--rcfile", file)
		err = os.WriteFile(file, []byte(bashStartup), 0o600)
	case "zsh":
		cmd.Env = append(cmd.Env, "TYBA_ZDOTDIR="+os.Getenv("ZDOTDIR"), "ZDOTDIR="+dir)
		err = os.WriteFile(filepath.Join(dir, ".zshenv"), []byte(zshStartup), 0o600)
	case "fish":
		cmd.Args = append(cmd.Args, "--init-command", fishStartup)
	default:
		return Shell{}, fmt.Errorf("%q is not a shell that tyba can watch: name bash, zsh or fish, as in `tyba shell bash`", name)
	}
	if err == nil {
		err = cmd.Err
	}
	return shell, err
}
