package risk

import (
	"strings"

	"tyba/internal/lang"
	"tyba/internal/risk/place"
)

// A Grant names a kind of yellow effect that a person has allowed for good.
// Names are typed by users and stored, so they never change their meaning.
// The first word is a program, or one of effect.Families.
type Grant string

// JoinGrants lists grants on one line.
func JoinGrants(grants []Grant) string {
	names := make([]string, len(grants))
	for i, grant := range grants {
		names[i] = string(grant)
	}
	return strings.Join(names, ", ")
}

func (g Grant) split() (family, rest string) {
	family, rest, _ = strings.Cut(string(g), " ")
	return family, rest
}

// Covers reports whether holding g allows an effect that asks for needed.
func (g Grant) Covers(needed Grant) bool {
	if g == needed || needed == "" {
		return needed != ""
	}
	family, rest := g.split()
	neededFamily, neededRest := needed.split()
	if stem, open := strings.CutSuffix(string(g), " *"); open {
		return strings.HasPrefix(string(needed)+" ", stem+" ")
	}
	switch {
	case g == "edit":
		return needed == "edit temp"
	case family == "read", family == "list", family == "work":
		return (neededFamily == family || family == "read" && neededFamily == "list") && place.Under(neededRest, rest)
	case family == "fetch" && strings.HasPrefix(rest, "*."):
		return neededFamily == family && strings.HasSuffix(neededRest, rest[1:])
	case family == "tool":
		return rest != "" && strings.HasPrefix(string(needed), string(g)+" ")
	case g.isServer():
		return strings.HasPrefix(string(needed), string(g)+"__")
	}
	return false
}

func (g Grant) isServer() bool {
	server, found := strings.CutPrefix(string(g), "mcp__")
	return found && !strings.Contains(server, "__")
}

// Describe says in plain words what holding the grant allows.
func (g Grant) Describe() lang.Phrase {
	if phrase := g.describeFixed(); !phrase.IsZero() {
		return phrase
	}
	family, rest := g.split()
	switch stem, open := strings.CutSuffix(string(g), " *"); {
	case family == "unsandboxed":
		return lang.Say("leaving Codex's sandbox for what the grant “{1}” allows", rest)
	case open:
		return lang.Say("every “{1}” command that is not red", stem)
	case family == "read":
		return lang.Say("reading {1} and what is in it, except secrets", rest)
	case family == "list":
		return lang.Say("listing the names of files under {1}", rest)
	case family == "work":
		return lang.Say("letting git and granted commands work in {1}", rest)
	case family == "worktree":
		return lang.Say("treating the worktree {1} as part of the project", rest)
	case family == "run":
		return lang.Say("running {1}, whatever it holds at the time", rest)
	case family == "set":
		return lang.Say("setting the variable {1}", rest)
	case family == "env":
		return lang.Say("reading the variable {1}", rest)
	case family == "fetch":
		return lang.Say("fetching web pages from {1}", rest)
	case family == "tool":
		return lang.Say("the agent's tool {1}", rest)
	case g.isServer():
		return lang.Say("every tool of the MCP server {1}", strings.TrimPrefix(family, "mcp__"))
	case strings.HasPrefix(family, "mcp__"):
		return lang.Say("the MCP tool {1}", strings.Replace(strings.TrimPrefix(string(g), "mcp__"), "__", ": ", 1))
	case rest == "read":
		return lang.Say("read-only queries with {1}", family)
	case rest == "install":
		return lang.Say("installing the dependencies that the project lists, with {1}", family)
	case rest == "add" && family != "git":
		return lang.Say("adding and removing dependencies with {1}", family)
	}
	return lang.Say("running “{1}” in the project", string(g))
}

// describeFixed describes the grants whose names have no part that varies.
func (g Grant) describeFixed() lang.Phrase {
	switch g {
	case "edit":
		return lang.Say("creating and changing files in the project and the temp directory")
	case "edit temp":
		return lang.Say("creating, changing and deleting files in the temp directory")
	case "edit ci":
		return lang.Say("changing the project's continuous integration")
	case "delete":
		return lang.Say("deleting single files in the project")
	case "memory":
		return lang.Say("changing the agent's memory of this project")
	case "list secrets":
		return lang.Say("seeing whether secret files exist, but not what is in them")
	case "follow links":
		return lang.Say("following links in trees that are too large to check")
	case "work temp":
		return lang.Say("letting git and granted commands work in the temp directory")
	case "env":
		return lang.Say("printing the whole environment")
	case "web":
		return lang.Say("searching the web")
	case "localhost":
		return lang.Say("read-only requests to this machine")
	case "kill":
		return lang.Say("signalling processes by their numbers")
	case "git local":
		return lang.Say("local git work that loses nothing: add, commit, switch, merge, rebase, stash")
	case "git fetch":
		return lang.Say("fetching from the repository's own remotes")
	case "git no-verify":
		return lang.Say("skipping git's hooks")
	case "git reset-branch":
		return lang.Say("moving a local branch to another commit")
	case "unsandboxed reads":
		return lang.Say("leaving Codex's sandbox for commands that only read")
	}
	return lang.Phrase{}
}
