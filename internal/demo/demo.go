// Package demo is a scripted agent for trying tyba. It speaks as Claude Code
// does, through the real hook, and works only in a scratch repository of its own.
package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"tyba/internal/agent"
	"tyba/internal/agent/claude"
	"tyba/internal/git"
	"tyba/internal/hook"
	"tyba/internal/paths"
)

// Verb is the command that plays the agent.
const Verb = "_demo"

// Agent is the scripted agent, whose program is tyba itself.
type Agent struct{ claude.Agent }

// Name implements [agent.Agent].
func (Agent) Name() string { return "demo" }

// Title implements [agent.Agent].
func (Agent) Title() string { return "The demo agent" }

// Install implements [agent.Agent].
func (Agent) Install(_ context.Context, launch agent.Launch) (args, env []string, err error) {
	return []string{Verb, launch.Hook, launch.Waiting}, []string{hook.SocketVariable + "=" + launch.Socket}, nil
}

const (
	// marker is in the git directory of every scratch repository. The agent plays nowhere else.
	marker   = "tyba-demo"
	source   = "greet.sh"
	typo     = "Helo"
	greeting = "#!/bin/sh\n\nname=${1:-world}\necho \"" + typo + ", $name!\"\n"
)

// NewRepository makes the scratch repository, which the caller removes.
func NewRepository() (string, error) {
	dir, err := os.MkdirTemp("", "tyba-demo-")
	if err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		_ = os.RemoveAll(dir)
		return "", fmt.Errorf("make the demo's repository: %w", err)
	}
	return filepath.EvalSymlinks(dir)
}

func fill(dir string) error {
	if _, err := runGit(dir, "init", "--quiet", "--template=", "--initial-branch=main"); err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(dir, "notes"), 0o755); err != nil {
		return err
	}
	for name, content := range map[string]string{
		source: greeting, "README.md": "# greeter\n\nSays hello.\n", ".git/" + marker: "",
		"notes/release.md": "Tag, then announce.\n", "notes/ideas.md": "Greet in Portuguese.\n", "notes/draft.md": "Dear world,\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	if _, err := runGit(dir, "add", source, "README.md", "notes/release.md"); err != nil {
		return err
	}
	_, err := runGit(dir, "-c", "user.name=tyba demo", "-c", "user.email=demo@example.com", "commit", "--quiet", "--message=Greet")
	return err
}

// runGit runs without the user's configuration, which could name hooks of theirs.
func runGit(dir string, args ...string) (string, error) {
	env := []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	inRepository := func(path string) bool { return paths.Under(path, dir) }
	return git.Find(env, inRepository).Run(context.Background(), dir, args...)
}
