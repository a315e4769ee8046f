package place

import (
	"slices"
	"strings"

	"tyba/internal/paths"
)

// housekeeping returns the zone of a file that an agent keeps for itself.
func (m *Map) housekeeping(p string) Zone {
	if temp := deepest(p, m.temps); temp != "" && isScratch(strings.Split(Rel(p, temp), "/")) {
		return Scratch
	}
	switch {
	case paths.Under(p, m.claude):
		return m.claudeZone(strings.Split(Rel(p, m.claude), "/"))
	case paths.Under(p, m.codex+"/skills"), paths.Under(p, m.codex+"/plugins/cache"), paths.Under(p, m.Home+"/.agents/skills"):
		return Notes
	}
	return Elsewhere
}

// isScratch recognises claude-UID/PROJECT/SESSION/scratchpad and its neighbour for task output.
func isScratch(parts []string) bool {
	top := slices.IndexFunc(parts, func(name string) bool { return strings.TrimRight(name, "-0123456789") == "claude" })
	if top < 0 || top > 3 {
		return false
	}
	below := parts[top+1 : min(top+4, len(parts))]
	return slices.Contains(below, "scratchpad") || slices.Contains(below, "tasks")
}

func (m *Map) claudeZone(parts []string) Zone {
	switch parts[0] {
	case "plans", "todos", "tasks":
		return Scratch
	case "skills", "commands", "agents":
		return Notes
	case "plugins":
		if len(parts) > 1 && (parts[1] == "cache" || parts[1] == "marketplaces") {
			return Notes
		}
	case "projects":
		if len(parts) < 3 || !slices.ContainsFunc(append([]string{m.Dir}, m.roots...), func(dir string) bool { return slug(dir) == parts[1] }) {
			break
		}
		if parts[2] == "memory" {
			return Memory
		}
		if len(parts) > 3 && (parts[3] == "tool-results" || parts[3] == "subagents") {
			return Notes
		}
	}
	return Elsewhere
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
