package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"tyba/internal/paths"
)

// An unread entry is a file of a scan that has no blob yet.
type unread struct {
	*entry
	path  string
	named bool
}

// ration marks the files that are beyond the limits, and returns the others that have to be read.
// The smallest come first, and what the call names has room of its own.
func (s *scanner) ration(limits Limits) (chosen []unread) {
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

// A Tree reaches the files of a project, and never follows a link out of it.
type Tree struct {
	roots  []string
	opened map[string]*os.Root
}

// NewTree returns the tree of a project's directories, which the caller closes.
func NewTree(roots []string) *Tree { return &Tree{roots: roots, opened: map[string]*os.Root{}} }

// Close releases the directories.
func (t *Tree) Close() {
	for _, root := range t.opened {
		_ = root.Close()
	}
}

// ErrLinkedRoot is the error for a project's directory whose path now leads elsewhere.
var ErrLinkedRoot = errors.New("the project's directory has been replaced by a link")

// Locate returns the directory that holds a path, and the path within it.
func (t *Tree) Locate(path string) (root *os.Root, name string, err error) {
	dir := RootOf(t.roots, path)
	if dir == "" {
		return nil, "", fs.ErrPermission
	}
	if t.opened[dir] == nil {
		if _, links := paths.Resolve(dir); len(links) > 0 {
			return nil, "", ErrLinkedRoot
		}
		if root, err = os.OpenRoot(dir); err != nil {
			return nil, "", err
		}
		t.opened[dir] = root
	}
	return t.opened[dir], paths.Rel(path, dir), nil
}

// Read returns what is at a path, and its content if that is within the limit and can be read.
func (t *Tree) Read(path string, limit int64) (File, []byte) {
	var info fs.FileInfo
	root, name, err := t.Locate(path)
	if err == nil {
		info, err = root.Lstat(name)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return File{}, nil
	case err != nil:
		return File{Kind: Regular, Omitted: Unreadable}, nil
	}
	file := Describe(info)
	if !file.HasContent() {
		return file, nil
	}
	if file.Size > limit {
		file.Omitted = TooLarge
		return file, nil
	}
	content, err := readContent(root, name, file)
	if err != nil {
		file.Omitted = Unreadable
		return file, nil
	}
	file.Size = int64(len(content))
	return file, content
}

func readContent(root *os.Root, name string, file File) ([]byte, error) {
	if file.Kind == Link {
		target, err := root.Readlink(name)
		return []byte(target), err
	}
	source, err := openRegular(root, name)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	// A log that grows meanwhile is saved as far as it went.
	content := bytes.NewBuffer(make([]byte, 0, file.Size+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(source, file.Size))
	return content.Bytes(), err
}

// openRegular does not block on a pipe that has taken a file's place.
func openRegular(root *os.Root, name string) (*os.File, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		_ = file.Close()
		return nil, cmp.Or(err, fs.ErrInvalid)
	}
	return file, nil
}
