package config

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"tyba/internal/agent/agents"
	"tyba/internal/dirs"
	"tyba/internal/risk"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/shell"
)

// Risk adds to the policy.
type Risk struct {
	ProtectedBranches []string `toml:"protected_branches" json:"protected_branches"`
	SecretPaths       []string `toml:"secret_paths" json:"secret_paths"`
	// Red and Refused are command prefixes.
	Red     []string `toml:"red" json:"red"`
	Refused []string `toml:"refused" json:"refused"`
}

// check rejects an entry that would silently protect nothing.
func (r Risk) check() error {
	const command = `give a program and its first arguments, such as "terraform apply", with no variable, pipe or redirection`
	return cmp.Or(
		checkEach("risk.protected_branches", r.ProtectedBranches, isBranch, `give one branch an entry, such as "main" or "release/*"`),
		checkEach("risk.secret_paths", r.SecretPaths, isPath, "give a path or a glob, with no variable; write ~ for your home directory"),
		checkEach("risk.red", r.Red, isCommand, command),
		checkEach("risk.refused", r.Refused, isCommand, command),
	)
}

func checkEach(key string, entries []string, wellFormed func(string) bool, remedy string) error {
	for _, entry := range entries {
		if strings.ContainsRune(entry, utf8.RuneError) {
			return fmt.Errorf("%s: %.100q has an unreadable character: save the file as UTF-8", key, entry)
		}
		if strings.TrimSpace(entry) == "" || !wellFormed(entry) {
			return fmt.Errorf("%s: %.100q would match nothing: %s", key, entry, remedy)
		}
	}
	return nil
}

func isBranch(glob string) bool {
	_, err := path.Match(glob, "")
	return err == nil && !strings.ContainsAny(glob, " \t,{") && !strings.HasPrefix(glob, "refs/")
}

func isPath(glob string) bool {
	return doublestar.ValidatePathPattern(glob) && glob == strings.TrimSpace(glob) && !strings.ContainsAny(glob[:1], "$%")
}

func isCommand(prefix string) bool {
	words, err := shell.Fields(prefix, func(string) string { return "" })
	return err == nil && len(words) > 0 && !strings.Contains(words[0], "=") && !strings.Contains(prefix, "$")
}

// RiskOptions describe the directory dir to the classifier, for an agent with this environment.
func (c Config) RiskOptions(dir string, env []string) risk.Options {
	guarded := dirs.Own()
	if binary, err := dirs.Binary(); err == nil {
		guarded = append(guarded, binary)
	}
	return risk.Options{
		Dir: dir, Env: env, Guarded: guarded, Writable: c.JailPaths.Write,
		Agents: agents.Places(env), DecodeCall: agents.DecodeCall,
		ProtectedBranches: c.Risk.ProtectedBranches, SecretPaths: c.Risk.SecretPaths,
		RedCommands: c.Risk.Red, RefusedCommands: c.Risk.Refused,
	}
}
