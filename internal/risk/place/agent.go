package place

import (
	"strings"

	"tyba/internal/paths"
)

// An Agent says where a coding agent keeps files of its own.
type Agent struct {
	// Secrets are the paths of its logins.
	Secrets []string
	// Policy are the paths of its settings, hooks and other files that run code or set policy in every project.
	Policy []string
	// Areas are the directories in which it keeps notes, plans and memories.
	Areas []Area
	// Temp gives the zones in the temp directory, where it has any.
	Temp ZoneFunc
	// Worktrees is the directory of a project in which it makes git worktrees, if it does.
	Worktrees string
}

// An Area is a directory, and the zones in it.
type Area struct {
	Dir  string
	Zone ZoneFunc
}

// A ZoneFunc returns the zone of the path with these names, or [Elsewhere]. Projects are the session's directories.
type ZoneFunc func(names, projects []string) Zone

// addAgent notes an agent's places. It needs the temp directories, and resolves the rest.
func (m *Map) addAgent(agent Agent, resolve func(string) string) {
	for _, area := range agent.Areas {
		m.areas = append(m.areas, Area{Dir: resolve(area.Dir), Zone: area.Zone})
	}
	if agent.Temp != nil {
		for _, temp := range m.temps {
			m.areas = append(m.areas, Area{Dir: temp, Zone: agent.Temp})
		}
	}
	if agent.Worktrees != "" {
		m.worktreeDirs = append(m.worktreeDirs, agent.Worktrees+"/")
	}
}

// agentZone returns the zone of a file that an agent keeps for itself, or [Elsewhere].
func (m *Map) agentZone(p string) Zone {
	for _, area := range m.areas {
		if !paths.Under(p, area.Dir) {
			continue
		}
		names := strings.Split(paths.Rel(p, area.Dir), "/")
		if zone := area.Zone(names, append([]string{m.Dir}, m.roots...)); zone != Elsewhere {
			return zone
		}
	}
	return Elsewhere
}
