// Package project finds the git work tree around a directory by reading git's
// files. It never runs git, which would be slow and would obey the repository's config.
package project

import (
	"os"
	"path/filepath"
	"strings"
)

// A Project is a git work tree, or a plain directory where there is none.
type Project struct {
	// Root is the top of the work tree, with symbolic links resolved.
	Root string
	// GitDir is this work tree's own git directory, and CommonDir the one that it
	// shares with the repository's other worktrees. Both are empty outside git.
	GitDir, CommonDir string
}

// Find returns the project that the absolute path dir is in.
func Find(dir string) Project {
	dir = resolve(dir)
	for root := dir; ; root = filepath.Dir(root) {
		if gitDir := gitDirOf(root); gitDir != "" {
			common := follow(filepath.Join(gitDir, "commondir"), "")
			if common == "" {
				common = gitDir
			}
			return Project{Root: root, GitDir: gitDir, CommonDir: common}
		}
		if root == filepath.Dir(root) {
			return Project{Root: dir}
		}
	}
}

// Key names the project in stored grants and consent. All worktrees of a repository share it.
func (p Project) Key() string {
	switch {
	case p.CommonDir == "":
		return p.Root
	case filepath.Base(p.CommonDir) == ".git":
		return filepath.Dir(p.CommonDir)
	}
	return p.CommonDir
}

// Branch returns the branch that is checked out now, or "" if there is none.
func (p Project) Branch() string {
	if p.GitDir == "" {
		return ""
	}
	return readLine(filepath.Join(p.GitDir, "HEAD"), "ref: refs/heads/")
}

func gitDirOf(root string) string {
	dotGit := filepath.Join(root, ".git")
	if _, err := os.Stat(filepath.Join(dotGit, "HEAD")); err == nil {
		return resolve(dotGit)
	}
	return follow(dotGit, "gitdir: ")
}

// follow returns the path that one of git's pointer files names after prefix.
func follow(file, prefix string) string {
	target := readLine(file, prefix)
	if target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return resolve(target)
}

// readLine returns what follows prefix in a one-line file, or "".
func readLine(file, prefix string) string {
	// A pipe or a huge file in git's place must not stall the gate.
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 4096 {
		return ""
	}
	data, err := os.ReadFile(file)
	rest, found := strings.CutPrefix(strings.TrimSpace(string(data)), prefix)
	if err != nil || !found {
		return ""
	}
	return rest
}

func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}
