package place

import (
	"strings"

	"tyba/internal/project"
)

// Locate returns where this process finds what the agent has at a resolved path.
// The two differ in a jail, whose temp and home directories are its own.
func (m *Map) Locate(p string) string {
	if m.locate == nil {
		return p
	}
	return m.locate(p)
}

// reach is [Map.Locate] for a path whose links the kernel would follow in the wrong place.
func (v *View) reach(p string, resolve func(string) string) string {
	if v.locate == nil {
		return p
	}
	return v.locate(resolve(p))
}

// Repository returns the one that the agent's git would use in the resolved directory.
func (m *Map) Repository(dir string) project.Project {
	located := m.Locate(dir)
	found := project.Enclosing(located)
	if behind, moved := strings.CutSuffix(located, dir); moved {
		found.Root = strings.TrimPrefix(found.Root, behind)
	}
	return found
}
