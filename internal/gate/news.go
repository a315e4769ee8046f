package gate

import (
	"fmt"
	"slices"
	"strings"

	"tyba/internal/checkpoint"
)

// Undone takes in that a person has changed files by an undo.
func (g *Gate) Undone(paths []string) {
	roots := g.Classifier.Roots()
	paths = slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return checkpoint.RootOf(roots, p) == "" })
	if g.Checkpoints != nil {
		g.Checkpoints.Undone(paths)
	}
	g.running.mu.Lock()
	defer g.running.mu.Unlock()
	g.running.undone = append(g.running.undone, paths...)
}

// News returns what the model should know and has not been told, or "". Each piece is returned once.
func (g *Gate) News() string {
	const maxNamed = 50
	g.running.mu.Lock()
	defer g.running.mu.Unlock()
	if len(g.running.undone) == 0 {
		return ""
	}
	paths := slices.Compact(slices.Sorted(slices.Values(g.running.undone)))
	g.running.undone = nil
	lines := []string{"The user has taken back changes with `tyba undo`. These paths are no longer as you last saw them. " +
		"Read them again before you rely on them, and do not redo the changes unless the user asks:"}
	for _, p := range paths[:min(len(paths), maxNamed)] {
		lines = append(lines, fmt.Sprintf("- %q", p))
	}
	if more := len(paths) - maxNamed; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return strings.Join(lines, "\n")
}
