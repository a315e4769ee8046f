package config

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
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
	branch := entryKind{isBranch, typographic, `give one branch an entry, without its remote, such as "main" or "release/*"`}
	path := entryKind{isPath, invisible, "give a path or a glob, with no variable; write ~ for your home directory"}
	command := entryKind{isCommand, typographicUnquoted,
		`give a program and its first arguments, such as "terraform apply", with no variable, pipe or redirection`}
	return cmp.Or(
		branch.check("risk.protected_branches", r.ProtectedBranches),
		path.check("risk.secret_paths", r.SecretPaths),
		command.check("risk.red", r.Red),
		command.check("risk.refused", r.Refused),
	)
}

// An entryKind says what the entries of a list must look like.
type entryKind struct {
	wellFormed func(entry string) bool
	// stray returns a character that the user cannot have meant, or "".
	stray  func(entry string) string
	remedy string
}

func (k entryKind) check(key string, entries []string) error {
	for _, entry := range entries {
		switch stray := []rune(k.stray(entry)); {
		case strings.ContainsRune(entry, utf8.RuneError):
			return fmt.Errorf("%s: %.100q has an unreadable character: save the file as UTF-8", key, entry)
		case len(stray) > 0:
			return fmt.Errorf("%s: %.100q would match nothing: it has %#U, so type it again in plain characters", key, entry, stray[0])
		case strings.TrimSpace(entry) == "" || !k.wellFormed(entry):
			return fmt.Errorf("%s: %.100q would match nothing: %s", key, entry, k.remedy)
		}
	}
	return nil
}

// invisible finds a character that text picks up when it is copied, such as a space of no width.
func invisible(entry string) string {
	return regexp.MustCompile(`[^\P{Cf}\x{200C}\x{200D}]`).FindString(entry)
}

// typographic also finds the spaces, dashes and quotes that web pages and word processors put in place of plain ones.
func typographic(entry string) string {
	return regexp.MustCompile(`[^\P{Zs} ]|[^\P{Pd}-]|[\p{Cf}\p{Pi}\p{Pf}−…]`).FindString(entry)
}

// typographicUnquoted passes over quoted words, since the names of files do have such characters.
func typographicUnquoted(entry string) string {
	return cmp.Or(invisible(entry), typographic(regexp.MustCompile(`"[^"]*"|'[^']*'`).ReplaceAllString(entry, "")))
}

func isBranch(glob string) bool {
	// What git allows in no branch's name, and the ways to write one that no push would match.
	impossible := regexp.MustCompile(`[\s,{~:]|\.\.|//|^[-/.]|[/.]$|^(refs|remotes|heads|origin|upstream)/|^HEAD$`)
	_, err := path.Match(glob, "")
	return err == nil && !impossible.MatchString(glob)
}

func isPath(glob string) bool {
	return doublestar.ValidatePathPattern(glob) && glob == strings.TrimSpace(glob) && !regexp.MustCompile(`^([$%]|~[^/])`).MatchString(glob)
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
