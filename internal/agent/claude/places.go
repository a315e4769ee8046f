package claude

import (
	"path/filepath"
	"slices"
	"strings"

	"tyba/internal/agent"
	"tyba/internal/paths"
	"tyba/internal/risk/place"
)

const loginFile = ".credentials.json"

// Places implements [agent.Profile].
func (Agent) Places(p agent.Program) place.Agent {
	return place.Agent{
		Secrets:   []string{filepath.Join(Home(p), loginFile)},
		Policy:    paths.Join(Home(p), "settings.json", "settings.local.json", ".claude.json", "hooks", "agents", "commands", "skills", "plugins"),
		Areas:     []place.Area{{Dir: Home(p), Zone: homeZone}},
		Temp:      tempZone,
		Worktrees: ".claude/worktrees",
	}
}

// tempZone recognises claude-UID/PROJECT/SESSION/scratchpad and its neighbour for task output.
func tempZone(names, _ []string) place.Zone {
	top := slices.IndexFunc(names, func(name string) bool { return strings.TrimRight(name, "-0123456789") == "claude" })
	below := names[top+1 : min(top+4, len(names))]
	if top >= 0 && top <= 3 && (slices.Contains(below, "scratchpad") || slices.Contains(below, "tasks")) {
		return place.Scratch
	}
	return place.Elsewhere
}

func homeZone(names, projects []string) place.Zone {
	names = append(names, "", "", "") // so that a short path can be indexed
	switch names[0] {
	case "plans", "todos", "tasks":
		return place.Scratch
	case "skills", "commands", "agents":
		return place.Notes
	case "plugins":
		if names[1] == "cache" || names[1] == "marketplaces" {
			return place.Notes
		}
	case "projects":
		isOurs := slices.ContainsFunc(projects, func(dir string) bool { return slug(dir) == names[1] })
		if isOurs && names[2] == "memory" {
			return place.Memory
		}
		if isOurs && (names[3] == "tool-results" || names[3] == "subagents") {
			return place.Notes
		}
	}
	return place.Elsewhere
}

// slug is the name that Claude Code gives a project's directory.
func slug(dir string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, dir)
}
