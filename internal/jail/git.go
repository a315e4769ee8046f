package jail

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"tyba/internal/git"
	"tyba/internal/paths"
	"tyba/internal/project"
)

func (p *plan) addRepository(repo project.Project) {
	switch {
	case repo.GitDir == "":
	case !p.exposes(repo.CommonDir) && (!p.pointsBack(repo) || p.tooWide(repo.CommonDir)):
		p.Warn("git will not work in the jail: nothing in %s says that it belongs to %s\nif it does, add it to jail_paths.write", repo.CommonDir, repo.Root)
	default:
		p.reveal(repo.CommonDir, writable)
		for _, root := range repo.Worktrees() {
			p.addTree(root)
		}
	}
}

// pointsBack reports whether a git directory outside the work tree names that tree.
// The tree's own word is not enough: jailed code may have written its .git file.
func (p *plan) pointsBack(repo project.Project) bool {
	if repo.GitDir == repo.CommonDir {
		return p.submoduleTree(repo.GitDir) == repo.Root
	}
	return filepath.Dir(repo.GitDir) == filepath.Join(repo.CommonDir, "worktrees") && slices.Contains(repo.Worktrees(), repo.Root)
}

// submoduleTree returns the work tree that a git directory's configuration names, or "".
func (p *plan) submoduleTree(gitDir string) string {
	tree := p.gitDirConfig(gitDir, gitDir).Get("core.worktree")
	if tree == "" {
		return ""
	}
	return resolved(paths.Absolute(gitDir, tree))
}

func (p *plan) lockRepository(repo project.Project) {
	p.lockPointer(repo.Root)
	p.lockGitDir(repo.CommonDir)
	// Jailed code can break a repository for a while, so that git passes over its files. Hence they are read by name too.
	for _, config := range []git.Config{p.gitConfig(repo.Root), p.gitDirConfig(repo.CommonDir, repo.GitDir)} {
		hooks := paths.Absolute(repo.Root, p.expand(config.Get("core.hookspath")))
		if resolved(hooks) != repo.Root {
			p.lockDir(hooks, emptyDir)
		}
		for _, file := range config.Includes() {
			file = paths.Absolute(repo.CommonDir, p.expand(file))
			if isDir(filepath.Dir(file)) {
				p.lock(file, emptyFile)
			}
		}
	}
}

// gitConfig asks git. Without an answer there is no jail, since it could leave hooks unlocked; without git, none would run.
func (p *plan) gitConfig(dir string, options ...string) git.Config {
	config, err := git.Find(p.launch.Env, p.exposes).Config(context.Background(), dir, options...)
	if !errors.Is(err, git.ErrNotInstalled) {
		p.check(err)
	}
	return config
}

// gitDirConfig returns what a repository's own files say.
func (p *plan) gitDirConfig(commonDir, gitDir string) git.Config {
	config := git.Config{}
	for _, file := range []string{filepath.Join(commonDir, "config"), filepath.Join(gitDir, "config.worktree")} {
		if info, err := os.Stat(file); err == nil && info.Size() > 0 {
			maps.Copy(config, p.gitConfig("/", "--file", file))
		}
	}
	return config
}

// lockPointer locks a work tree's .git if that is a file or a link.
func (p *plan) lockPointer(tree string) {
	dotGit := filepath.Join(tree, ".git")
	if info, err := os.Lstat(dotGit); err == nil && !info.IsDir() {
		if isDir(dotGit) {
			dotGit = filepath.Join(dotGit, "config") // a link, which is locked as part of the way there
		}
		p.lock(dotGit, nil)
	}
}

func (p *plan) lockGitDir(dir string) {
	p.lockDir(filepath.Join(dir, "hooks"), emptyDir)
	p.lock(filepath.Join(dir, "config"), emptyFile)
	p.lock(filepath.Join(dir, "config.worktree"), emptyFile)
	// In any git directory this file says where the configuration and the hooks are.
	p.lock(filepath.Join(dir, "commondir"), selfReference)
	p.lockSubmodules(filepath.Join(dir, "modules"))
	for _, linked := range subdirectories(filepath.Join(dir, "worktrees")) {
		p.lock(filepath.Join(linked, "commondir"), nil)
		p.lock(filepath.Join(linked, "gitdir"), nil)
		p.lock(filepath.Join(linked, "config.worktree"), emptyFile)
		p.lockSubmodules(filepath.Join(linked, "modules"))
	}
}

// lockSubmodules looks at any depth, since a submodule's name may have slashes.
func (p *plan) lockSubmodules(modules string) {
	for _, dir := range subdirectories(modules) {
		if !exists(filepath.Join(dir, "HEAD")) {
			p.lockSubmodules(dir)
			continue
		}
		p.lockGitDir(dir)
		if tree := p.submoduleTree(dir); tree != "" {
			p.lockPointer(tree)
		}
	}
}

// addGitSettings shows the user's own git configuration, but not the credentials beside it.
func (p *plan) addGitSettings() {
	own := p.gitConfig("/")
	files := slices.Concat(own.Includes(), own["core.excludesfile"], own["core.attributesfile"], own["commit.template"], []string{".gitconfig"})
	for _, file := range files {
		p.show(paths.Absolute(p.home, p.expand(file)))
	}
	p.show(p.expand(own.Get("core.hookspath")))
	p.show(p.launch.Getenv("GIT_CONFIG_GLOBAL"))
	for _, name := range []string{"config", "ignore", "attributes"} {
		p.show(p.place("~/.config/git/" + name))
	}

	// The keys are outside, so signing would fail every commit.
	if signs, _ := strconv.ParseBool(p.gitConfig(p.Dir).Get("commit.gpgsign")); signs {
		p.Warn("commits made in the jail are not signed, since your keys are outside it")
	}
	count, _ := strconv.Atoi(p.launch.Getenv("GIT_CONFIG_COUNT"))
	n := strconv.Itoa(count)
	p.env = append(p.env, "GIT_CONFIG_KEY_"+n+"=commit.gpgsign", "GIT_CONFIG_VALUE_"+n+"=false", "GIT_CONFIG_COUNT="+strconv.Itoa(count+1))
}
