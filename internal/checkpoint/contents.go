package checkpoint

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// An unread entry is a file of a scan that has no blob yet.
type unread struct {
	*entry
	path  string
	named bool
}

// applyLimits marks the files that are beyond the limits, and returns the others that have to be read.
// The smallest come first, and what the call names has room of its own.
func (s *scanner) applyLimits(limits Limits) (chosen []unread) {
	// Each file costs a block and a few system calls, however small it is.
	cost := func(e *entry) int64 { return max(e.Size, 4<<10) }
	room := limits.checkpointSize()
	var files []unread
	for dir, entries := range s.dirs {
		for i := range entries {
			switch e := &entries[i]; {
			case !e.Saved() || e.Borrowed:
			case e.Blob != "":
				room -= cost(e)
			case e.Size > limits.FileSize:
				e.Omitted = TooLarge
			default:
				files = append(files, unread{e, join(dir, e.Name), s.names(join(dir, e.Name))})
			}
		}
	}
	slices.SortFunc(files, func(a, b unread) int { return cmp.Or(cmp.Compare(a.Size, b.Size), strings.Compare(a.path, b.path)) })
	namedRoom := limits.checkpointSize()
	for _, file := range files {
		left := &room
		if file.named {
			left = &namedRoom
		}
		*left -= cost(file.entry)
		if *left >= 0 {
			chosen = append(chosen, file)
		} else {
			file.Omitted = OverLimit
		}
	}
	return chosen
}

// save reads files into the store.
func (s *scanner) save(ctx context.Context, store *Store, files []unread, limits Limits) error {
	tree := NewTree(s.Roots)
	defer tree.Close()
	return store.Write(ctx, func(w *Writer) error {
		for _, file := range files {
			if err := ctx.Err(); err != nil {
				return err
			}
			found, content := tree.Read(file.path, limits.FileSize)
			switch {
			case found.Kind != file.Kind:
				file.Omitted = Unreadable
			case found.Saved():
				file.Size, file.Blob = found.Size, w.Add(content)
				file.Unsettled = !file.stamp().SettledAt(s.start)
			default:
				file.Omitted = found.Omitted
			}
		}
		return nil
	})
}
