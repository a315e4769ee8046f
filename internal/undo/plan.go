package undo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strconv"

	"tyba/internal/api"
	"tyba/internal/checkpoint"
	"tyba/internal/git"
	"tyba/internal/lang"
)

// A step takes one path from what it has now to what it is to have.
type step struct {
	api.Item
	path      string
	now, want checkpoint.File
	// merged is the wanted content, if no store has it.
	merged []byte
}

func (s *step) doubt(why lang.Phrase) {
	if !s.Risky {
		s.Risky, s.Note = true, why
	}
}

func (s *step) skip(why lang.Phrase) { s.Action, s.Note, s.Risky = api.Skip, why, false }

func (s *step) onlyDirectory() bool { return !s.now.HasContent() && !s.want.HasContent() }

// A plan is all that an undo would do.
type plan struct {
	*selection
	limits checkpoint.Limits
	git    git.Program
	tree   *checkpoint.Tree

	// steps are in the order of their paths.
	steps       []*step
	byPath      map[string]*step
	gitDirSteps []gitDirStep
	refSteps    []refStep
	// obstacles has, for each directory that was looked at, what is in its place or in that of one above it.
	obstacles map[string]string
}

func (a Archive) plan(ctx context.Context, asked api.Selection) (*plan, error) {
	s, err := a.selectChanges(ctx, asked)
	if err != nil {
		return nil, err
	}
	doubts, err := a.findDoubts(ctx, s)
	if err != nil {
		return nil, err
	}
	p := &plan{selection: s, limits: a.Limits, git: a.Git(), tree: checkpoint.NewTree(s.roots), byPath: map[string]*step{}, obstacles: map[string]string{}}
	if err := p.planFiles(ctx, doubts.files); err != nil {
		p.tree.Close()
		return nil, err
	}
	p.planGitDirs()
	if !s.narrowed {
		p.planRefs(ctx, doubts.refs)
	}
	return p, nil
}

func (p *plan) planFiles(ctx context.Context, doubts map[string]lang.Phrase) error {
	room, moves := p.limits.UndoSize(), map[*recorded]removals{}
	for _, c := range p.changes {
		moves[c] = removalsOf(c)
	}
	for _, file := range p.paths() {
		s, err := p.planFile(ctx, file)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if s.now.Same(s.want) {
			continue
		}
		p.steps, p.byPath[file] = append(p.steps, s), s
		if !s.now.HasContent() || s.Action == api.Skip {
			continue // nothing is overwritten
		}
		if why, doubted := doubts[file]; doubted {
			s.doubt(why)
		}
		if first := p.edits[file][0]; s.Action == api.Remove {
			moves[first.of].check(s, first)
		}
		if s.now.Saved() {
			room -= s.now.Size
		}
		if room < 0 && s.now.Saved() {
			s.now.Omitted = checkpoint.OverLimit
		}
		if !s.now.Saved() {
			s.doubt(lang.Say("cannot be saved first, so this step is final"))
		}
	}
	if err := p.checkContents(ctx); err != nil {
		return err
	}
	p.checkParents()
	p.checkDirectories()
	return nil
}

// planFile takes back a path's edits, the latest first.
func (p *plan) planFile(ctx context.Context, file string) (*step, error) {
	s := &step{path: file, Item: api.Item{Action: api.Restore}}
	if p.obstacle(file) == "" {
		s.now, _ = p.read(file)
	}
	s.want = s.now
	edits := p.edits[file]
edits:
	for i, e := range slices.Backward(edits) {
		switch {
		case s.want.Same(e.After), isSameDirectory(s.want, e.After) && e.Before.Kind != checkpoint.Directory:
			s.want, s.merged = e.Before, nil
		case s.want.Same(e.Before), passedThrough(edits[:i], s.want), e.OnlyDirectory() && !s.want.HasContent():
			// It has been taken back already, or a directory has been given another mode since.
		default:
			clean, err := p.merge(ctx, s, e)
			if err != nil {
				return nil, err
			}
			if !clean && !s.Risky && !s.want.Same(s.now) {
				// A later call has replaced somebody's own version, which matters more than this edit does.
				s.Note = lang.Say("as it was changed after call {1}, whose own change stays", strconv.FormatInt(e.of.Call, 10))
				break edits
			}
			if !clean {
				s.want, s.merged = e.Before, nil
				s.doubt(changedSince(s.now))
			}
		}
	}
	s.Name = p.name(file, s.onlyDirectory())
	switch {
	case s.want.Omitted != 0:
		s.skip(s.want.Omitted.Phrase())
	case s.want.Kind == checkpoint.Absent:
		s.Action = api.Remove
	case s.merged != nil:
		s.Action = api.Merge
		if s.Note.IsZero() {
			s.Note = lang.Say("has changed since; the later changes stay")
		}
	}
	return s, nil
}

// passedThrough reports whether a path was in that state before or after one of the edits.
func passedThrough(edits []edit, state checkpoint.File) bool {
	return slices.ContainsFunc(edits, func(e edit) bool { return state.Same(e.Before) || state.Same(e.After) })
}

func changedSince(now checkpoint.File) lang.Phrase {
	if now.Kind == checkpoint.Absent {
		return lang.Say("has been deleted since")
	}
	return lang.Say("has changed since")
}

func isSameDirectory(a, b checkpoint.File) bool {
	return a.Kind == checkpoint.Directory && b.Kind == checkpoint.Directory
}

func (p *plan) read(file string) (checkpoint.File, []byte) {
	found, content := p.tree.Read(file, p.limits.FileSize)
	if found.Saved() {
		found.Blob = checkpoint.BlobOf(content)
	}
	return found, content
}

// obstacle returns the file or link that is in the place of a directory above a path, or "".
func (p *plan) obstacle(file string) string {
	dir := path.Dir(file)
	if checkpoint.RootOf(p.roots, dir) == "" {
		return ""
	}
	found, known := p.obstacles[dir]
	if !known {
		found = p.obstacle(dir)
		if found == "" && p.tree.Stat(dir).HasContent() {
			found = dir
		}
		p.obstacles[dir] = found
	}
	return found
}

// describe returns the plan as a person is shown it.
func (p *plan) describe() api.Plan {
	var items []api.Item
	digest := sha256.New()
	for _, s := range p.gitDirSteps {
		items = append(items, s.Item)
	}
	for _, s := range p.refSteps {
		items = append(items, s.Item)
		fmt.Fprintln(digest, s.from, s.to)
	}
	for _, s := range checkpoint.Shown(p.steps, func(s *step) (string, bool) { return s.path, s.onlyDirectory() }) {
		items = append(items, s.Item)
	}
	for _, s := range p.steps {
		fmt.Fprintln(digest, s.path, s.now.Kind, s.now.Perm, s.now.Size, s.now.Blob, s.want)
	}
	described := api.Plan{Subject: p.subject, Project: p.roots[0], Total: len(items), Notes: p.notes}
	var plain []api.Item
	for _, item := range items {
		fmt.Fprintln(digest, item)
		switch {
		case item.Risky:
			described.Risky++
		case item.Action != api.Skip:
			described.Safe++
			plain = append(plain, item)
			continue
		}
		described.Items = append(described.Items, item)
	}
	described.Items = slices.Concat(described.Items, plain)[:min(len(items), api.MaxChanged)]
	described.Digest = fmt.Sprintf("%x", digest.Sum(nil))
	return described
}
