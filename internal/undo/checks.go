package undo

import (
	"context"
	"io/fs"
	"slices"
	"time"

	"tyba/internal/api"
	"tyba/internal/checkpoint"
	"tyba/internal/lang"
)

// checkContents skips the files whose blobs were borrowed from a repository that has lost them.
func (p *plan) checkContents(ctx context.Context) error {
	var blobs []checkpoint.Blob
	needy := slices.DeleteFunc(slices.Clone(p.steps), func(s *step) bool { return !s.want.Saved() || s.merged != nil })
	for _, s := range needy {
		blobs = append(blobs, s.want.Blob)
	}
	sizes, err := p.blobs.Sizes(ctx, blobs)
	for _, s := range needy {
		if size, found := sizes[s.want.Blob]; !found || size != s.want.Size {
			s.skip(checkpoint.Gone.Phrase())
		}
	}
	return err
}

// checkParents keeps a file from being written through a link, or over another that is in its directory's place.
func (p *plan) checkParents() {
	for _, s := range p.steps {
		obstacle := p.obstacle(s.path)
		switch clearing := p.byPath[obstacle]; {
		case obstacle == "" || s.Action == api.Skip:
		case clearing == nil || clearing.Action == api.Skip || clearing.want.HasContent():
			s.skip(lang.Say("{1} is no longer a directory", p.name(obstacle, false)))
		case clearing.Risky:
			s.doubt(lang.Say("{1} is no longer a directory", p.name(obstacle, false)))
		}
	}
}

// checkDirectories leaves those that hold anything which the undo does not remove.
func (p *plan) checkDirectories() {
	for _, s := range slices.Backward(p.steps) {
		if s.now.Kind != checkpoint.Directory || s.want.Kind == checkpoint.Directory || s.Action == api.Skip {
			continue
		}
		isEmptied, isRisky := p.isEmptied(s.path)
		switch {
		case !isEmptied && s.Action == api.Remove:
			delete(p.byPath, s.path)
		case !isEmptied:
			s.skip(lang.Say("a directory with other files is in its place"))
		case isRisky:
			s.doubt(lang.Say("has changed since"))
		}
	}
	p.steps = slices.DeleteFunc(p.steps, func(s *step) bool { return p.byPath[s.path] == nil })
}

func (p *plan) isEmptied(dir string) (isEmptied, isRisky bool) {
	root, name, err := p.tree.Locate(dir)
	if err != nil {
		return false, false
	}
	opened, err := root.Open(name + "/.")
	if err != nil {
		return false, false
	}
	defer opened.Close()
	entries, err := opened.ReadDir(-1)
	stays := func(entry fs.DirEntry) bool {
		s := p.byPath[dir+"/"+entry.Name()]
		isRisky = isRisky || s != nil && s.Risky
		return s == nil || s.Action != api.Remove
	}
	isEmptied = err == nil && !slices.ContainsFunc(entries, stays)
	return isEmptied, isRisky
}

// removals are what a call took away from where it was, and may have moved.
type removals struct {
	saved map[checkpoint.Blob]bool
	// unsavedFile and unsavedDir are set if it took one that no checkpoint has.
	unsavedFile, unsavedDir bool
}

func removalsOf(c *recorded) removals {
	d := removals{saved: map[checkpoint.Blob]bool{}}
	for _, f := range c.Files {
		d.saved[f.Before.Blob] = true
		if f.Before.Omitted != 0 && f.After.Kind == checkpoint.Absent {
			d.unsavedFile = d.unsavedFile || f.Before.HasContent()
			d.unsavedDir = d.unsavedDir || !f.Before.HasContent()
		}
	}
	return d
}

// check warns of removing a file that the call may have brought from where the undo cannot put it back.
func (d removals) check(removal *step, addition edit) {
	warning := lang.Say("may be the only copy of a file that the call moved")
	isOlder := addition.After.Modified < addition.of.Start.Add(-time.Second).UnixNano()
	switch {
	case addition.After.Saved() && d.saved[addition.After.Blob]:
	case d.unsavedDir, d.unsavedFile && isOlder:
		removal.doubt(warning)
	case isOlder && removal.Note.IsZero():
		removal.Note = warning // or it came out of an archive
	}
}
