package sensitive

import (
	"path"
	"slices"
	"strings"
)

var (
	// policyFiles run code or set policy later, without anyone asking for it. Each has one or two parts.
	policyFiles = list(`.git .tyba .codex .mcp.json .claude.json .claude/settings*.json .claude/hooks .claude/agents
		.claude/commands .claude/skills .claude/plugins .claude/scheduled_tasks.json .agents/skills .gemini/settings.json
		.cursor/mcp.json .cursor/hooks.json .vscode/tasks.json .vscode/settings.json .vscode/mcp.json .zed/settings.json
		.zed/tasks.json .windsurf/hooks.json .opencode/plugin* opencode.json .github/hooks .husky .githooks
		.pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml .envrc .gitconfig
		.bashrc .bash_profile .zshrc .zshenv .zprofile .profile`)
	// policyDirs are there for the policy files in them, and are treated as a whole where that is possible.
	policyDirs = list(`.claude .agents .cursor .gemini .opencode .vscode`)
	// agentPolicy is what tyba and the agents obey in any project, without being set up to.
	agentPolicy = list(`.tyba .claude .codex .agents .mcp.json`)
	ciFiles     = list(`.github/workflows .github/actions .gitlab-ci.yml .circleci .buildkite jenkinsfile azure-pipelines.yml`)
)

// SetsPolicy reports whether a path runs code or sets policy later. With whole
// set, so does a directory that would hold such a file.
func SetsPolicy(p string, whole bool) bool {
	return hasParts(p, policyFiles()) || whole && slices.Contains(policyDirs(), path.Base(p))
}

// RunsInCI reports whether a path defines continuous integration.
func RunsInCI(p string) bool { return hasParts(p, ciFiles()) }

// A PolicyPath is a file or directory at the top of a project that a sandbox must keep from changing.
type PolicyPath struct {
	Name string
	// Reserved is set if it must not be created either.
	Reserved bool
}

// PolicyPaths returns paths that hold every policy file. It leaves out .git, most of which must stay writable.
func PolicyPaths() (all []PolicyPath) {
	for _, name := range slices.Concat(policyDirs(), policyFiles()) {
		if name != ".git" && !slices.Contains(policyDirs(), path.Dir(name)) {
			all = append(all, PolicyPath{Name: name, Reserved: slices.Contains(agentPolicy(), name)})
		}
	}
	return all
}

// hasParts reports whether one or two neighbouring parts of p match a glob.
func hasParts(p string, globs []string) bool {
	previous := ""
	for name := range strings.SplitSeq(p, "/") {
		if matchesAny(name, globs) || strings.HasPrefix(previous, ".") && matchesAny(previous+"/"+name, globs) {
			return true
		}
		previous = name
	}
	return false
}
