package risk

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"tyba/internal/api"
	"tyba/internal/lang"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/place"
	"tyba/internal/risk/stakes"
	"tyba/internal/sensitive"
)

// A Footprint is what a call says of the changes that it will make in the project. Its paths are resolved.
type Footprint struct {
	// Files are those that it writes or deletes, and Trees the directories of which it may change all.
	Files, Trees []string
	// Mentioned are those that it hands to a program, which may only read them.
	Mentioned []string
	// Background is set if the command starts something that it does not wait for.
	Background bool
}

// noteFootprint leaves out where commands put build products, which are large and come again.
func (j *judge) noteFootprint(e effect.Effect, s location) {
	if s.zone != place.Project || !slices.Contains([]effect.Kind{effect.Write, effect.Mention, effect.Rewrite}, e.Kind) {
		return
	}
	switch {
	case e.Dir != "" && slices.ContainsFunc(strings.Split(s.rel, "/"), sensitive.IsRemade):
	case e.Kind == effect.Write && e.Reach >= effect.Tree && !j.view.Vital(s.path):
		j.footprint.Trees = append(j.footprint.Trees, s.path)
	case e.Kind == effect.Mention:
		j.footprint.Mentioned = append(j.footprint.Mentioned, s.path)
	default:
		j.footprint.Files = append(j.footprint.Files, s.path)
	}
}

// lose notes an effect that deletes or discards.
func (j *judge) lose(e effect.Effect) {
	j.losses = append(j.losses, e)
	switch {
	case hole.In(e.Path):
	case e.Kind == effect.Delete && e.Reach < effect.Tree:
		j.footprint.Files = append(j.footprint.Files, e.Path)
	case e.Kind == effect.Delete:
		j.footprint.Trees = append(j.footprint.Trees, e.Path)
	case e.Loss == effect.Ignored, e.Loss == effect.Everything:
		j.footprint.Trees = append(j.footprint.Trees, j.view.Resolve(e.Path))
	}
}

// Destroys reports whether the call deletes, discards or overwrites what somebody may miss.
func (v Verdict) Destroys() bool {
	return len(v.losses) > 0 || slices.ContainsFunc(v.Findings, func(f api.Finding) bool { return f.Rule == "destroy" || f.Rule == "overwrite-branch" })
}

// Stakes says what a call that deletes or discards would lose, as far as it can tell in a few seconds.
func (c *Classifier) Stakes(ctx context.Context, verdict Verdict) stakes.Stakes {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	found := stakes.Count(ctx, c.places.View(), verdict.losses)
	if !verdict.Destroys() {
		return found
	}
	steps := map[api.Span]bool{}
	for _, f := range verdict.Decisive() {
		steps[f.Span] = true
		switch {
		case !found.Doubt.IsZero():
		case f.Level >= api.Red && !slices.Contains([]string{"delete-tree", "delete-many", "discard"}, f.Rule):
			found.Doubt = lang.Say("it does what no checkpoint covers")
		case slices.Contains([]string{"unknown-files", "git-add-ignored", "arbitrary-code", "risky-script", "too-complex", "unparsed"}, f.Rule):
			found.Doubt = stakes.Unforeseeable()
		}
	}
	found.Anywhere = len(steps) > 1
	changesIgnoring := slices.ContainsFunc(verdict.Footprint.Files, func(file string) bool { return path.Base(file) == ".gitignore" })
	if found.Doubt.IsZero() && changesIgnoring && slices.ContainsFunc(verdict.losses, func(e effect.Effect) bool { return e.Kind == effect.Discard }) {
		found.Doubt = stakes.Unforeseeable()
	}
	return found
}

// Roots returns the project's directories as they are now, its own top first. A whole home directory is none.
func (c *Classifier) Roots() []string { return c.places.Roots() }
