package jail

import (
	"path/filepath"
	"slices"

	"tyba/internal/agent"
	"tyba/internal/agent/agents"
	"tyba/internal/paths"
	"tyba/internal/project"
	"tyba/internal/sensitive"
)

func (p *plan) addProject() error {
	p.key = project.Find(p.Dir).Key()
	for _, dir := range slices.Concat([]string{p.Dir}, p.AddDirs) {
		dir = p.follow(dir)
		found := project.Find(dir)
		// Jailed code can break its repository, which must not bring the one around it into the next jail.
		for inner := dir; inner != found.Root && paths.Under(inner, found.Root); inner = filepath.Dir(inner) {
			if dotGit := filepath.Join(inner, ".git"); exists(dotGit) {
				return &agent.Refusal{Cause: dotGit + " is no repository, so the jail cannot tell where the project ends", Remedy: "repair or remove it"}
			}
		}
		if dir != resolved(p.Dir) && found.Root != dir {
			found = project.Project{Root: dir} // an added directory does not bring the repository around it
		}
		switch {
		case p.tooWide(found.Root):
			return &agent.Refusal{
				Cause:  "a jail around " + found.Root + " would hold the whole of your home or temp directory",
				Remedy: "work in a project's own directory",
			}
		case !isDir(dir):
			return &agent.Refusal{Cause: dir + " is not a directory", Remedy: "check the agent's arguments"}
		}
		p.addTree(found.Root)
		if !slices.Contains(p.dirs, dir) {
			p.dirs = append(p.dirs, dir)
		}
		p.addRepository(found)
	}
	if !p.around(resolved(p.launch.Dir)).shared() && !p.tooWide(resolved(p.launch.Dir)) {
		p.private(p.launch.Dir, readOnly) // for an agent that starts elsewhere and is told where to work
	}
	return nil
}

func (p *plan) addTree(root string) {
	if !slices.Contains(p.dirs, root) && !p.tooWide(root) {
		p.dirs = append(p.dirs, root)
		p.reveal(root, writable)
	}
}

func (p *plan) lockProject() {
	for _, dir := range p.dirs {
		for _, policy := range sensitive.PolicyPaths() {
			var standIn *placeholder
			if policy.Reserved {
				standIn = emptyDir // even for a file, since git would commit a file
			}
			p.lockDir(filepath.Join(dir, policy.Name), standIn)
		}
		switch repo := project.Find(dir); {
		case repo.GitDir == "":
			// An empty directory would have Go's build ask git about it, and fail.
			p.lock(filepath.Join(dir, ".git"), emptyFile)
		case repo.Root == dir:
			p.checkGit(p.lockRepository(repo))
		}
		p.lockBehind(sensitive.PolicyDepth, sensitive.ProjectPolicy(dir)...)
	}
	for _, dir := range p.dirs {
		p.lockNestedRepositories(dir)
	}
	for _, places := range agents.Places(p.launch.Env) {
		if places.Worktrees != "" {
			p.openWorktrees(filepath.Join(p.key, places.Worktrees))
		}
	}
}

// openWorktrees keeps the directory in which an agent makes worktrees writable, though its parent is locked.
func (p *plan) openWorktrees(dir string) {
	if p.locks[filepath.Dir(dir)].placeholder == nil || resolved(dir) != dir {
		return
	}
	if !exists(dir) || isDir(dir) {
		p.wanted[dir] = emptyDir
		p.reveal(dir, writable)
	}
}
