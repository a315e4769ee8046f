package jail

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tyba/internal/agent"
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
	// Jailed code may have made up the directory, so what cannot be read only names no tree.
	config, _ := p.gitDirConfig(gitDir, gitDir, "--no-includes")
	tree := config.Get("core.worktree")
	if tree == "" {
		return ""
	}
	return resolved(paths.Absolute(gitDir, tree))
}

// lockRepository locks what git would run for a work tree. The error is for a configuration that cannot be read.
func (p *plan) lockRepository(repo project.Project) error {
	p.lockPointer(repo.Root)
	p.lockGitDir(repo.CommonDir)
	// Jailed code can break a repository for a while, so that git passes over its files. Hence they are read by name too.
	effective, _ := p.git.Config(context.Background(), repo.Root)
	byName, err := p.gitDirConfig(repo.CommonDir, repo.GitDir)
	for _, config := range []git.Config{p.userGit, effective, byName} {
		for _, hooks := range config.Hooks(repo.Root, p.expand) {
			standIn := emptyDir
			if git.IsHookName(filepath.Base(hooks)) {
				standIn = nil // git would fail to run it
			}
			p.lockDir(hooks, standIn)
		}
		for _, file := range config.Includes() {
			if isDir(filepath.Dir(p.expand(file))) {
				p.lock(p.expand(file), emptyFile)
			}
		}
	}
	return err
}

// lockNestedRepositories finds the clones below dir, whose hooks and configuration a shell's prompt would obey outside.
func (p *plan) lockNestedRepositories(dir string) {
	found, _ := os.ReadDir(dir) // what cannot be listed here cannot be entered there
	for _, entry := range found {
		below := filepath.Join(dir, entry.Name())
		switch name := entry.Name(); {
		case name == ".git" && !slices.Contains(p.dirs, dir):
			if repo := project.Enclosing(dir); repo.Root == dir && repo.GitDir != "" {
				_ = p.lockRepository(repo) // it may be any junk that a test has left, which git could not obey either
			}
		case name == "HEAD" && isDir(filepath.Join(dir, "objects")):
			// A bare one may be a test's data, among which a placeholder would be committed.
			p.lockDir(filepath.Join(dir, "hooks"), nil)
			p.lock(filepath.Join(dir, "config"), nil)
			return
		case entry.IsDir() && name != ".git" && name != "node_modules" && !slices.Contains(p.dirs, below):
			p.lockNestedRepositories(below)
		}
	}
}

// findGit chooses the git that is asked about the configuration. It runs outside, so no jail may have written it.
func (p *plan) findGit() {
	here := project.Find(p.Dir)
	writable := slices.Concat(p.Write, p.AddDirs, here.Worktrees(), []string{here.Root})
	for _, cache := range caches {
		writable = append(writable, strings.Fields(cache.paths)...)
	}
	p.git = git.Find(p.launch.Env, func(path string) bool {
		return slices.ContainsFunc(writable, func(dir string) bool { return paths.Under(path, resolved(p.place(dir))) })
	})
	var err error
	p.userGit, err = p.git.Config(context.Background(), "/")
	if !errors.Is(err, git.ErrNotInstalled) {
		p.checkGit(err)
	}
}

// checkGit refuses a jail that could leave hooks unlocked, since the configuration that names them cannot be read.
func (p *plan) checkGit(err error) {
	if err != nil && p.err == nil {
		p.check(&agent.Refusal{
			Cause:  "the jail cannot tell where git's hooks are: " + err.Error(),
			Remedy: "check that `git config --list` works here, with a git that jailed code cannot change",
		})
	}
}

// gitDirConfig returns what a repository's own files say.
func (p *plan) gitDirConfig(commonDir, gitDir string, options ...string) (git.Config, error) {
	config := git.Config{}
	for _, file := range []string{filepath.Join(commonDir, "config"), filepath.Join(gitDir, "config.worktree")} {
		if info, err := os.Stat(file); err != nil || info.Size() == 0 {
			continue
		}
		part, err := p.git.Config(context.Background(), "/", append([]string{"--file", file}, options...)...)
		if err != nil {
			return nil, err
		}
		for key, values := range part {
			config[key] = append(config[key], values...)
		}
	}
	return config, nil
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
	if p.gitDirs[dir] {
		return
	}
	p.gitDirs[dir] = true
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
	own := p.userGit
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
	effective, _ := p.git.Config(context.Background(), p.Dir) // it is only for a warning
	if signs, _ := strconv.ParseBool(effective.Get("commit.gpgsign")); signs {
		p.Warn("commits made in the jail are not signed, since your keys are outside it")
	}
	count, _ := strconv.Atoi(p.launch.Getenv("GIT_CONFIG_COUNT"))
	n := strconv.Itoa(count)
	p.env = append(p.env, "GIT_CONFIG_KEY_"+n+"=commit.gpgsign", "GIT_CONFIG_VALUE_"+n+"=false", "GIT_CONFIG_COUNT="+strconv.Itoa(count+1))
}
