package jail

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tyba/internal/paths"
	"tyba/internal/project"
)

func (p *plan) addRepository(repo project.Project) {
	switch {
	case repo.GitDir == "":
	case !p.exposes(repo.CommonDir) && (!pointsBack(repo) || p.tooWide(repo.CommonDir)):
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
func pointsBack(repo project.Project) bool {
	if repo.GitDir == repo.CommonDir {
		return submoduleTree(repo.GitDir) == repo.Root
	}
	return filepath.Dir(repo.GitDir) == filepath.Join(repo.CommonDir, "worktrees") && slices.Contains(repo.Worktrees(), repo.Root)
}

// submoduleTree returns the work tree that a git directory's configuration names, or "".
func submoduleTree(gitDir string) string {
	tree := project.Project{GitDir: gitDir, CommonDir: gitDir}.Config(gitDir).Get("core.worktree")
	if tree == "" {
		return ""
	}
	return resolved(paths.Absolute(gitDir, tree))
}

func (p *plan) lockRepository(repo project.Project) {
	p.lockPointer(repo.Root)
	p.lockGitDir(repo.CommonDir)
	config := repo.Config(p.home)
	if hooks := config.Get("core.hookspath"); hooks != "" && resolved(paths.Absolute(repo.Root, p.expand(hooks))) != repo.Root {
		p.lockDir(paths.Absolute(repo.Root, p.expand(hooks)), emptyDir)
	}
	for _, file := range includes(config) {
		if file = paths.Absolute(repo.CommonDir, p.expand(file)); isDir(filepath.Dir(file)) {
			p.lock(file, emptyFile)
		}
	}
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
		if tree := submoduleTree(dir); tree != "" {
			p.lockPointer(tree)
		}
	}
}

// includes returns the files that a configuration includes, on whatever condition.
func includes(config project.Config) (files []string) {
	for key, values := range config {
		if key == "include.path" || strings.HasPrefix(key, "includeif.") && strings.HasSuffix(key, ".path") {
			files = append(files, values...)
		}
	}
	return files
}

// addGitSettings shows the user's own git configuration, but not the credentials beside it.
func (p *plan) addGitSettings() {
	own := project.Project{}.Config(p.home)
	files := slices.Concat(includes(own), own["core.excludesfile"], own["core.attributesfile"], own["commit.template"], []string{".gitconfig"})
	for _, file := range files {
		p.show(paths.Absolute(p.home, p.expand(file)))
	}
	p.show(p.expand(own.Get("core.hookspath")))
	p.show(p.launch.Getenv("GIT_CONFIG_GLOBAL"))
	for _, name := range []string{"config", "ignore", "attributes"} {
		p.show(p.place("~/.config/git/" + name))
	}

	// The keys are outside, so signing would fail every commit.
	if signs, _ := strconv.ParseBool(project.Find(p.Dir).Config(p.home).Get("commit.gpgsign")); signs {
		p.Warn("commits made in the jail are not signed, since your keys are outside it")
	}
	count, _ := strconv.Atoi(p.launch.Getenv("GIT_CONFIG_COUNT"))
	n := strconv.Itoa(count)
	p.env = append(p.env, "GIT_CONFIG_KEY_"+n+"=commit.gpgsign", "GIT_CONFIG_VALUE_"+n+"=false", "GIT_CONFIG_COUNT="+strconv.Itoa(count+1))
}
