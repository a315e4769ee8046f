// Package project finds the git work tree around a directory by reading git's
// files. It never runs git, since green calls use it and must not pay for a process.
package project

import (
	"os"
	"path/filepath"
	"strings"

	"tyba/internal/safefile"
)

// A Project is a git work tree, or a plain directory where there is none.
type Project struct {
	// Root is the top of the work tree, with symbolic links resolved.
	Root string
	// GitDir is this work tree's own git directory, and CommonDir the one that it
	// shares with the repository's other worktrees. Both are empty outside git.
	GitDir, CommonDir string
}

// Find returns the project that the absolute path dir is in. A repository of
// the whole home directory or file system does not make one project of all below it.
func Find(dir string) Project {
	found := Enclosing(dir)
	if home, err := os.UserHomeDir(); err == nil && found.Root == resolve(home) || found.Root == filepath.Dir(found.Root) {
		return Project{Root: resolve(dir)}
	}
	return found
}

// Enclosing returns the repository that git would use in dir, bare ones included.
func Enclosing(dir string) Project { return Around(resolve(dir)) }

// Around is [Enclosing] for a clean path that has no links in it.
func Around(dir string) Project {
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

// HasBranch reports whether a local branch has this name.
func (p Project) HasBranch(name string) bool {
	if p.CommonDir == "" || !filepath.IsLocal(name) {
		return false
	}
	packed := read(filepath.Join(p.CommonDir, "packed-refs"), 16<<20)
	ref := "refs/heads/" + name
	return read(filepath.Join(p.CommonDir, ref), 4096) != "" || strings.Contains(packed, " "+ref+"\n")
}

// Worktrees returns the roots of all the repository's work trees as they are now.
func (p Project) Worktrees() []string {
	if p.CommonDir == "" {
		return nil
	}
	var roots []string
	if filepath.Base(p.CommonDir) == ".git" {
		roots = append(roots, filepath.Dir(p.CommonDir))
	}
	linked, _ := os.ReadDir(filepath.Join(p.CommonDir, "worktrees")) // absent until there is one
	for _, entry := range linked {
		gitDir := filepath.Join(p.CommonDir, "worktrees", entry.Name())
		// Each side must name the other, or a stale entry would claim any directory.
		if dotGit := follow(filepath.Join(gitDir, "gitdir"), ""); dotGit != "" && follow(dotGit, "gitdir: ") == gitDir {
			roots = append(roots, filepath.Dir(dotGit))
		}
	}
	return roots
}

func gitDirOf(root string) string {
	dotGit := filepath.Join(root, ".git")
	if exists(dotGit, "HEAD") {
		if info, err := os.Lstat(dotGit); err == nil && info.IsDir() {
			return dotGit
		}
		return resolve(dotGit)
	}
	if linked := follow(dotGit, "gitdir: "); linked != "" {
		return linked
	}
	if filepath.Base(root) != ".git" && exists(root, "HEAD") && (exists(root, "objects") || exists(root, "commondir")) {
		return root
	}
	return ""
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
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
	rest, found := strings.CutPrefix(strings.TrimSpace(read(file, 4096)), prefix)
	if !found {
		return ""
	}
	return rest
}

// read returns a file's text, or "" if it cannot be read.
func read(file string, limit int64) string {
	data, _ := safefile.Read(file, limit)
	return string(data)
}

func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}
