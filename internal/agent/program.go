package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A Version is a major, minor and patch number.
type Version [3]int

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }

// A Release says which versions of an agent can be gated.
type Release struct {
	// Oldest is the first version known to block a call when its hook fails.
	Oldest Version
	// Package is the agent's name on npm.
	Package string
	// Native is a glob of the real binary in the package for a platform, which npm's command may only wrap.
	Native string
}

// Binaries returns the real binaries of the release that is installed in a node_modules directory.
func (r Release) Binaries(modules string) (binaries []string) {
	// npm puts the package for a platform inside the wrapper's, or beside it.
	for _, dir := range []string{filepath.Join(modules, r.Package, "node_modules"), modules} {
		natives, _ := fs.Glob(os.DirFS(dir), r.Package+"-*/"+r.Native) // the pattern is well-formed
		for _, native := range natives {
			binaries = append(binaries, filepath.Join(dir, native))
		}
	}
	return binaries
}

// Find returns the absolute path of the agent on PATH.
func Find(a Agent) (string, error) {
	path, err := exec.LookPath(a.Name())
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", &Refusal{
			Cause:  fmt.Sprintf("%s is not installed: there is no %s on PATH", a.Title(), a.Name()),
			Remedy: "install it with `npm install -g " + a.Release().Package + "`, or try `tyba demo`, which needs no agent",
		}
	case err != nil:
		return "", err
	}
	// npm's command on Windows is a batch file, and cmd would run what follows a & in an argument.
	if strings.EqualFold(filepath.Ext(path), ".cmd") {
		for _, binary := range a.Release().Binaries(filepath.Join(filepath.Dir(path), "node_modules")) {
			if filepath.Base(binary) == a.Name()+".exe" {
				return binary, nil
			}
		}
	}
	return path, nil
}

// Command returns the command that runs the program with args.
func (p Program) Command(ctx context.Context, args ...string) *exec.Cmd {
	line := slices.Concat(p.Launcher, []string{p.Path}, args)
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = p.Dir, p.Env, time.Second
	return cmd
}

// Getenv returns a variable of the program's environment.
func (p Program) Getenv(name string) string {
	for _, variable := range slices.Backward(p.Env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// HomeDir returns the home directory as the program will find it.
func (p Program) HomeDir() string {
	if home := p.Getenv("HOME"); home != "" && runtime.GOOS != "windows" {
		return home
	}
	home, _ := os.UserHomeDir() // without one there is no configuration to find
	return home
}

// AnswerTimeout is how long an agent may take over a question that involves no model.
const AnswerTimeout = 30 * time.Second

func (p Program) output(ctx context.Context, flag string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, AnswerTimeout)
	defer cancel()
	out, err := p.Command(ctx, flag).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %.500s", err, strings.TrimSpace(string(exit.Stderr)))
	}
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", p.Path, flag, err)
	}
	return string(out), nil
}

// CheckVersion returns the program's version, and a [Refusal] unless it is recent enough.
func CheckVersion(ctx context.Context, a Agent, p Program) (Version, error) {
	release := a.Release()
	remedy := fmt.Sprintf("update it with `%s update` or `npm install -g %s@latest`", a.Name(), release.Package)
	out, err := p.output(ctx, "--version")
	if err != nil {
		return Version{}, &Refusal{Cause: fmt.Sprintf("%s does not start: %v", a.Title(), err), Remedy: remedy}
	}
	var v Version
	if _, err := fmt.Sscanf(regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(out), "%d.%d.%d", &v[0], &v[1], &v[2]); err != nil {
		return v, &Refusal{Cause: fmt.Sprintf("%s does not say its version: it printed %.100q", p.Path, out), Remedy: remedy}
	}
	if slices.Compare(v[:], release.Oldest[:]) < 0 {
		return v, &Refusal{
			Cause:  fmt.Sprintf("%s %s is too old: before %s a failed hook may let the call run", a.Title(), v, release.Oldest),
			Remedy: remedy,
		}
	}
	return v, nil
}

// Knows reports whether the program's help lists an admin flag or verb. A
// version that lacks a verb would take it for a prompt, which needs the gate.
func (p Program) Knows(ctx context.Context, admin string) (bool, error) {
	if strings.HasPrefix(admin, "-") {
		return true, nil // an unknown flag is an error, never a prompt
	}
	help, err := p.output(ctx, "--help")
	if err != nil {
		return false, err
	}
	_, commands, _ := strings.Cut(help, "\nCommands:")
	return regexp.MustCompile(`(?m)^  ([\w-]+\|)*` + regexp.QuoteMeta(admin) + `[ |]`).MatchString(commands), nil
}
