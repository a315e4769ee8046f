// Package git is the one way in which tyba runs git. A repository may be an agent's work, so callers keep to
// plumbing that runs none of its hooks or filters, and a [Program] turns off what git would start by itself.
package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ErrNotInstalled is the error of every command of the zero [Program].
var ErrNotInstalled = errors.New("git is not installed")

// timeout bounds a command, which a pipe in the place of a file would stall for ever.
const timeout = 5 * time.Second

// A Program is an installed git, and the environment that it runs in.
type Program struct {
	path string
	env  []string
}

// Find returns the git on the PATH of env, or else the system's, passing over the places that an agent can write.
// Of the other variables it keeps only those that say where git's configuration is.
func Find(env []string, writable func(path string) bool) (p Program) {
	var search []string
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		name = strings.ToUpper(name) // as Windows has it
		switch {
		case name == "PATH":
			search = filepath.SplitList(value)
		case slices.Contains([]string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME"}, name), strings.HasPrefix(name, "GIT_CONFIG_"):
			p.env = append(p.env, variable)
		}
	}
	trusted := func(path string) bool {
		resolved, err := filepath.EvalSymlinks(path)
		return err == nil && filepath.IsAbs(path) && !writable(resolved)
	}
	search = slices.DeleteFunc(append(search, "/usr/bin"), func(dir string) bool { return !trusted(dir) })
	for _, dir := range search {
		if path, err := exec.LookPath(filepath.Join(dir, "git")); err == nil && trusted(path) {
			p.path = path
			break
		}
	}
	p.env = append(p.env, "PATH="+strings.Join(search, string(filepath.ListSeparator)),
		"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	return p
}

// With returns the program with further variables.
func (p Program) With(variables ...string) Program {
	p.env = slices.Concat(p.env, variables)
	return p
}

// Getenv returns a variable that git is given, or "".
func (p Program) Getenv(name string) string {
	for _, variable := range slices.Backward(p.env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// In returns the program for one repository and work tree, whatever its own configuration or owner says.
func (p Program) In(gitDir, workTree string) Program {
	return p.With("GIT_DIR="+gitDir, "GIT_WORK_TREE="+workTree)
}

// Run returns what a command prints in dir.
func (p Program) Run(ctx context.Context, dir string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var out strings.Builder
	err := p.Pipe(ctx, dir, nil, &out, args...)
	return out.String(), err
}

// Pipe runs a command in dir between two streams, which may be nil. Only ctx limits its time.
func (p Program) Pipe(ctx context.Context, dir string, in io.Reader, out io.Writer, args ...string) error {
	if p.path == "" {
		return ErrNotInstalled
	}
	hardening := []string{"-c", "core.fsmonitor=false", "-c", "log.showSignature=false"}
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, p.path, append(hardening, args...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, p.env, time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, &complaint
	err := cmd.Run()
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		return fmt.Errorf("git failed (%w): %.300s", cmp.Or(ctx.Err(), err), bytes.TrimSpace(complaint.Bytes()))
	}
	return err
}

// Scan hands read what a command prints, while it runs.
func (p Program) Scan(ctx context.Context, dir string, in io.Reader, read func(*bufio.Reader) error, args ...string) error {
	out, printed := io.Pipe()
	done := make(chan error, 1)
	go func() {
		err := p.Pipe(ctx, dir, in, printed, args...)
		_ = printed.CloseWithError(err)
		done <- err
	}()
	err := read(bufio.NewReaderSize(out, 64<<10))
	_ = out.Close()
	return cmp.Or(err, <-done)
}

// ExitCode returns the code with which a command has failed, or 0 if the error is of another kind.
func ExitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

// Records is [Program.Run] for a command that ends each of its records with the separator.
func (p Program) Records(ctx context.Context, dir, separator string, args ...string) ([]string, error) {
	out, err := p.Run(ctx, dir, args...)
	return slices.DeleteFunc(strings.Split(out, separator), func(record string) bool { return record == "" }), err
}

// IgnoresAll reports whether git ignores every file at or below a path of the work tree in dir, and tracks none.
func (p Program) IgnoresAll(ctx context.Context, dir, path string) (bool, error) {
	kept, err := p.Run(ctx, dir, "ls-files", "--cached", "--others", "--exclude-standard", "--", ":(literal,icase)"+path)
	return kept == "" && err == nil, err
}
