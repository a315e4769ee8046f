package undo

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"tyba/internal/api"
	"tyba/internal/checkpoint"
	"tyba/internal/lang"
	"tyba/internal/person"
)

const (
	// maxCompared is the size of the largest file that is compared line by line, and maxPatch that of a whole patch.
	maxCompared = 4 << 20
	maxPatch    = 64 << 20
)

// Diff returns the selected changes: for each path, from before its first edit to after its last.
// It is for a person, since it shows files that an agent may not have been allowed to read.
func (a Archive) Diff(ctx context.Context, by person.Verified, asked api.Selection) (diff api.Diff, err error) {
	if err := by.Err(); err != nil {
		return diff, err
	}
	s, err := a.selectChanges(ctx, asked)
	if err != nil {
		return diff, err
	}
	doubts, err := a.findDoubts(ctx, s)
	if err != nil {
		return diff, err
	}
	var files []checkpoint.FileChange
	for _, p := range s.paths() {
		edits := s.edits[p]
		if f := (checkpoint.FileChange{Path: p, Before: edits[0].Before, After: edits[len(edits)-1].After}); !f.Before.Same(f.After) {
			files = append(files, f)
		}
	}
	files = checkpoint.Shown(files, func(f checkpoint.FileChange) (string, bool) { return f.Path, f.OnlyDirectory() })
	diff.Items = s.gitItems()
	for _, f := range files {
		item := api.Item{Action: actionOf(f.Before.Kind != checkpoint.Absent, f.After.Kind != checkpoint.Absent), Name: s.name(f.Path, f.OnlyDirectory()), Note: doubts.files[f.Path]}
		if f.Before.Omitted != 0 {
			item.Note = f.Before.Omitted.Phrase()
			item.NotSaved = true
		}
		diff.Items = append(diff.Items, item)
	}
	diff.Patch, err = s.patch(ctx, files)
	diff.Notes = s.notes
	return diff, err
}

func actionOf(was, is bool) api.Action {
	switch {
	case !was:
		return api.Added
	case !is:
		return api.Deleted
	}
	return api.Modified
}

func (s *selection) gitItems() []api.Item {
	items := []api.Item{}
	for _, lost := range s.gitDirs {
		items = append(items, api.Item{Action: api.Deleted, Name: s.name(lost.Path, true), NotSaved: lost.Copy == ""})
	}
	for _, c := range s.changes {
		for _, ref := range c.Refs {
			item := api.Item{Action: actionOf(ref.Before != "", ref.After != ""), Name: s.refName(ref.Root, ref.Name)}
			if ref.Before != "" {
				item.Note = lang.Say("was at {1}", short(ref.Before))
			}
			if !s.narrowed {
				items = append(items, item)
			}
		}
	}
	return items
}

func (s *selection) patch(ctx context.Context, files []checkpoint.FileChange) ([]byte, error) {
	var blobs []checkpoint.Blob
	room := int64(4 * maxPatch)
	for _, f := range files {
		for _, file := range []checkpoint.File{f.Before, f.After} {
			if file.Saved() && file.Size <= min(maxCompared, room) {
				blobs, room = append(blobs, file.Blob), room-file.Size
			}
		}
	}
	texts := map[checkpoint.Blob]string{}
	err := s.blobs.Read(ctx, blobs, func(at int, content *io.LimitedReader) error {
		data, err := io.ReadAll(io.LimitReader(content, maxCompared))
		if !bytes.ContainsRune(data, 0) {
			texts[blobs[at]] = string(data)
		}
		return err
	})
	var patch bytes.Buffer
	for i, f := range files {
		if patch.Len() > maxPatch {
			s.notes = append(s.notes, lang.Say("The patch is too long, and leaves out {1} files. Name some paths.", strconv.Itoa(len(files)-i)))
			break
		}
		name := strings.TrimPrefix(s.name(f.Path, false), "/")
		// Git's format has a change of kind as a deletion and an addition.
		if f.Before.Kind != f.After.Kind {
			writePatch(&patch, name, f.Before, checkpoint.File{}, texts)
			f.Before = checkpoint.File{}
		}
		writePatch(&patch, name, f.Before, f.After, texts)
	}
	return patch.Bytes(), err
}

func writePatch(patch *bytes.Buffer, name string, before, after checkpoint.File, texts map[checkpoint.Blob]string) {
	if !before.HasContent() && !after.HasContent() {
		return
	}
	from, to := quoted("a/"+name), quoted("b/"+name)
	fmt.Fprintf(patch, "diff --git %s %s\n", from, to)
	switch {
	case !before.HasContent():
		fmt.Fprintf(patch, "new file mode %s\n", modeOf(after))
		from = "/dev/null"
	case !after.HasContent():
		fmt.Fprintf(patch, "deleted file mode %s\n", modeOf(before))
		to = "/dev/null"
	case before.Perm != after.Perm:
		fmt.Fprintf(patch, "old mode %s\nnew mode %s\n", modeOf(before), modeOf(after))
	}
	old, hasOld := texts[before.Blob]
	now, hasNow := texts[after.Blob]
	switch {
	case before.Saved() && after.Saved() && before.Blob == after.Blob:
	case before.HasContent() && !hasOld || after.HasContent() && !hasNow:
		fmt.Fprintf(patch, "Binary files %s and %s differ\n", from, to)
	default:
		patch.WriteString(udiff.Unified(from, to, old, now))
	}
}

func modeOf(file checkpoint.File) string {
	if file.Kind == checkpoint.Link {
		return "120000"
	}
	return fmt.Sprintf("100%03o", file.Perm.Perm())
}

// quoted spells a name as git does in a patch.
func quoted(name string) string {
	var spelled strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b == 0x7f || b == '"' || b == '\\' {
			fmt.Fprintf(&spelled, `\%03o`, b)
		} else {
			spelled.WriteByte(b)
		}
	}
	if spelled.Len() == len(name) {
		return name
	}
	return `"` + spelled.String() + `"`
}
