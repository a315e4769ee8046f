package checkpoint

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"tyba/internal/paths"
)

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

// errLinkedRoot is the error for a project's directory whose path now leads elsewhere.
var errLinkedRoot = errors.New("the project's directory has been replaced by a link")

// Locate returns the directory that holds a path, and the path within it.
func (t *Tree) Locate(path string) (root *os.Root, name string, err error) {
	dir := RootOf(t.roots, path)
	if dir == "" {
		return nil, "", fs.ErrPermission
	}
	if t.opened[dir] == nil {
		if _, links := paths.Resolve(dir); len(links) > 0 {
			return nil, "", errLinkedRoot
		}
		if root, err = os.OpenRoot(dir); err != nil {
			return nil, "", err
		}
		t.opened[dir] = root
	}
	return t.opened[dir], paths.Rel(path, dir), nil
}

// Stat returns what is at a path, without its blob.
func (t *Tree) Stat(path string) File {
	var info fs.FileInfo
	root, name, err := t.Locate(path)
	if err == nil {
		info, err = root.Lstat(name)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return File{}
	case err != nil:
		return File{Kind: Regular, Omitted: Unreadable}
	}
	return Describe(info)
}

// Read is [Tree.Stat] with the content, if that is within the limit and can be read.
func (t *Tree) Read(path string, limit int64) (File, []byte) {
	file := t.Stat(path)
	if !file.Saved() {
		return file, nil
	}
	if file.Size > limit {
		file.Omitted = TooLarge
		return file, nil
	}
	content, err := t.readContent(path, file)
	if err != nil {
		file.Omitted = Unreadable
		return file, nil
	}
	file.Size = int64(len(content))
	return file, content
}

func (t *Tree) readContent(path string, file File) ([]byte, error) {
	root, name, err := t.Locate(path)
	if err != nil {
		return nil, err
	}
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

// RootOf returns the outermost of the roots that holds a path, or "".
func RootOf(roots []string, path string) (found string) {
	for _, root := range roots {
		if paths.Under(path, root) && (found == "" || len(root) < len(found)) {
			found = root
		}
	}
	return found
}
