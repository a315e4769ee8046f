package undo

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"tyba/internal/api"
	"tyba/internal/checkpoint"
)

// choose drops the steps that will not be taken, and reports whether any is left.
func (p *plan) choose(overwrite bool) bool {
	isLeftOut := func(item api.Item) bool { return item.Action == api.Skip || item.Risky && !overwrite }
	p.steps = slices.DeleteFunc(p.steps, func(s *step) bool { return isLeftOut(s.Item) })
	p.refSteps = slices.DeleteFunc(p.refSteps, func(s refStep) bool { return isLeftOut(s.Item) })
	p.gitDirSteps = slices.DeleteFunc(p.gitDirSteps, func(s gitDirStep) bool { return isLeftOut(s.Item) })
	return len(p.steps)+len(p.refSteps)+len(p.gitDirSteps) > 0
}

// record saves all that the plan replaces and puts the undo in the history, so that it can be undone however it ends.
func (a Archive) record(ctx context.Context, p *plan, store *checkpoint.Store, asked api.Undo) (*checkpoint.Change, error) {
	change := &checkpoint.Change{Start: time.Now(), Roots: p.roots, Sources: p.sources}
	err := store.Write(ctx, func(w *checkpoint.Writer) error {
		for _, s := range p.steps {
			if s.merged != nil {
				w.Add(s.merged)
			}
			if !s.now.Saved() {
				continue
			}
			if _, content := p.tree.Read(s.path, p.limits.FileSize); w.Add(content) != s.now.Blob {
				return fmt.Errorf("%s: %w", s.Name, errChanged)
			}
		}
		for i, s := range p.refSteps {
			if ref := s.change(); s.from != "" {
				w.AddPack(ctx, p.inRepository(s.repo, s.repo.Root), &ref, p.keepers(ctx, s), p.limits.UndoSize())
				p.refSteps[i].replaced = ref.Pack
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	undone := p.changes[0].decision
	call := api.Call{
		Session: undone.Session, Tool: Tool, Risk: api.Yellow, Detail: api.Detail{Agent: undone.Agent, Project: undone.Project},
		Summary: strings.Join(append([]string{Tool, string(asked.ID)}, asked.Paths...), " "),
	}
	if change.Call, err = a.History.Record(call, api.Ruling{Outcome: api.Allow, By: api.ByPerson(asked.Via)}); err != nil {
		return nil, err
	}
	p.describeAs(change)
	return change, a.commit(ctx, store, change)
}

// describeAs makes a change out of the steps.
func (p *plan) describeAs(change *checkpoint.Change) {
	change.End, change.Files, change.Refs = time.Now(), nil, nil
	for _, s := range p.steps {
		change.Files = append(change.Files, checkpoint.FileChange{Path: s.path, Before: s.now, After: s.want, Named: true})
	}
	for _, s := range p.refSteps {
		if s.ref != checkpoint.Stash {
			change.Refs = append(change.Refs, s.change())
		}
	}
}

func (a Archive) commit(ctx context.Context, store *checkpoint.Store, change *checkpoint.Change) error {
	if err := store.Write(ctx, func(w *checkpoint.Writer) error { return w.Commit(change) }); err != nil {
		return err
	}
	return a.History.NoteChange(change.Call, change.Summary(store))
}

// apply takes the steps, and drops those that fail. Each file changes in one rename, so none is ever half written.
func (p *plan) apply(ctx context.Context) (failures []error) {
	failed := map[*step]bool{}
	try := func(s *step, do func(*step) error) {
		if failed[s] {
			return
		}
		if err := do(s); err != nil {
			failed[s], failures = true, append(failures, fmt.Errorf("%s: %w", s.Name, err))
		}
	}
	relock := p.unlockDirectories()
	for _, s := range slices.Backward(p.steps) {
		try(s, p.clear)
	}
	var stored []*step
	var blobs []checkpoint.Blob
	for _, s := range p.steps {
		switch {
		case s.want.Kind == checkpoint.Directory:
			try(s, p.makeDirectory)
		case s.merged != nil:
			try(s, func(s *step) error { return p.write(s, bytes.NewReader(s.merged)) })
		case s.want.HasContent():
			stored, blobs = append(stored, s), append(blobs, s.want.Blob)
		}
	}
	written := map[*step]bool{}
	err := p.blobs.Read(ctx, blobs, func(at int, content *io.LimitedReader) error {
		written[stored[at]] = true
		try(stored[at], func(s *step) error { return p.write(s, content) })
		return nil
	})
	for _, s := range stored {
		if !written[s] {
			try(s, func(*step) error { return cmp.Or(err, fs.ErrNotExist) })
		}
	}
	for _, s := range p.gitDirSteps {
		if err := p.applyGitDir(s); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", s.Name, err))
		}
	}
	relock()
	for _, s := range slices.Backward(p.steps) {
		try(s, p.setDirectoryMode)
	}
	p.steps = slices.DeleteFunc(p.steps, func(s *step) bool { return failed[s] })
	p.refSteps = slices.DeleteFunc(p.refSteps, func(s refStep) bool {
		err := p.applyRef(ctx, s)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", s.Name, err))
		}
		return err != nil
	})
	return failures
}
