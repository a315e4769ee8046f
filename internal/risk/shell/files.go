package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"tyba/internal/paths"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// maxWrites is how many are remembered. After more, any file may hold anything.
const maxWrites = 64

// A write is a path that an earlier command may have changed, and the text that it put there.
type write struct{ path, text string }

// noteWrite remembers an effect that changes what a file holds. A redirection's text is filled in once it is known.
func (e *evaluator) noteWrite(f effect.Effect) {
	switch {
	case f.Path == "/dev/null", slices.Contains([]string{"mkdir", "chmod", "touch"}, f.Member.String()):
	case len(e.writes) > maxWrites:
	case f.Kind == effect.UnknownFiles, len(e.writes) == maxWrites:
		e.writes = append(e.writes, write{hole.Any, hole.Any})
	case f.Kind == effect.Write, f.Kind == effect.Rewrite, f.Kind == effect.Copy, f.Kind == effect.Alias:
		e.writes = append(e.writes, write{f.Path, hole.Any})
	}
}

// noteOutput gives the writes of a statement's redirections the text that it printed, if that is all they can get.
func (e *evaluator) noteOutput(stmt *syntax.Stmt, redirected []write, text string) {
	outputs := slices.DeleteFunc(slices.Clone(stmt.Redirs), func(r *syntax.Redirect) bool { return r.Hdoc != nil })
	if len(outputs) != 1 || outputs[0].Op != syntax.RdrOut || outputs[0].N != nil {
		return
	}
	for i := range redirected {
		if !hole.In(redirected[i].path) {
			redirected[i].text = text
		}
	}
}

// Texts returns all that a file may hold when the command runs, or false if that is not known.
func (c *Command) Texts(arg string) (texts []string, known bool) {
	view := c.View()
	file := view.Resolve(c.Path(arg))
	if view.Exists(file) {
		texts = append(texts, view.Text(file))
	}
	for _, w := range c.e.writes {
		if c.mayReach(w, file) {
			texts = append(texts, w.text)
		}
	}
	return texts, len(texts) > 0 && !slices.ContainsFunc(texts, hole.Vague)
}

// Writes returns how often earlier commands may have written a resolved file.
func (c *Command) Writes(file string) (count int) {
	for _, w := range c.e.writes {
		if c.mayReach(w, file) {
			count++
		}
	}
	return count
}

func (c *Command) mayReach(w write, file string) bool {
	return hole.In(w.path) || paths.Under(file, c.View().Resolve(w.path))
}
