package undo

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"

	"tyba/internal/checkpoint"
)

// draftOf names the file that becomes another. It is always the same, so that a second try clears up after a killed one.
func draftOf(name string) string {
	return path.Join(path.Dir(name), ".tyba-undo-"+short(string(checkpoint.BlobOf([]byte(name)))))
}

// locate is [checkpoint.Tree.Locate] for writing: it makes the directories above the path that are missing.
func (p *plan) locate(file string) (root *os.Root, name string, err error) {
	root, name, err = p.tree.Locate(file)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(checkpoint.RootOf(p.roots, file), 0o755) == nil {
		root, name, err = p.tree.Locate(file)
	}
	if err != nil {
		return nil, "", err
	}
	return root, name, root.MkdirAll(path.Dir(name), 0o755)
}

// check fails unless a path still has what the plan found, or nothing where that has been cleared.
func (p *plan) check(s *step, cleared bool) error {
	there, _ := p.read(s.path)
	if cleared && there.Kind == checkpoint.Absent || there.Same(s.now) || isSameDirectory(there, s.now) {
		return nil
	}
	return errChanged
}

// unlockDirectories makes the read-only ones among the steps' parents writable, until relock is called.
func (p *plan) unlockDirectories() (relock func()) {
	var locked []string
	seen := map[string]checkpoint.File{}
	for _, s := range p.steps {
		dir := path.Dir(s.path)
		if _, known := seen[dir]; known {
			continue
		}
		there := p.tree.Stat(dir)
		seen[dir] = there
		if there.Kind == checkpoint.Directory && there.Perm&0o700 != 0o700 {
			locked = append(locked, dir)
			_ = p.chmod(dir, there.Perm|0o700) // the steps in it then fail, and say why
		}
	}
	return func() {
		for _, dir := range slices.Backward(locked) {
			if p.tree.Stat(dir).Kind == checkpoint.Directory {
				_ = p.chmod(dir, seen[dir].Perm) // it was possible a moment ago
			}
		}
	}
}

// clear removes what a rename cannot replace. A directory goes only if it is empty.
func (p *plan) clear(s *step) error {
	if s.now.Kind == checkpoint.Absent || s.now.HasContent() && s.want.HasContent() || isSameDirectory(s.now, s.want) {
		return nil
	}
	root, name, err := p.tree.Locate(s.path)
	if err := cmp.Or(err, p.check(s, false)); err != nil {
		return err
	}
	return root.Remove(name)
}

func (p *plan) makeDirectory(s *step) error {
	root, name, err := p.locate(s.path)
	if err != nil {
		return err
	}
	return root.MkdirAll(name, 0o700)
}

func (p *plan) setDirectoryMode(s *step) error {
	if s.want.Kind != checkpoint.Directory {
		return nil
	}
	return p.chmod(s.path, s.want.Perm)
}

func (p *plan) chmod(dir string, perm fs.FileMode) error {
	root, name, err := p.tree.Locate(dir)
	if err != nil {
		return err
	}
	return root.Chmod(name, perm)
}

// write puts a file or a link in its place.
func (p *plan) write(s *step, content io.Reader) error {
	root, name, err := p.locate(s.path)
	if err != nil {
		return err
	}
	draft := draftOf(name)
	_ = root.Remove(draft) // there is one only after a killed undo
	hash := checkpoint.NewHash(s.want.Size)
	content = io.TeeReader(content, hash)
	if s.want.Kind == checkpoint.Link {
		err = link(root, draft, content)
	} else {
		err = create(root, draft, s.want.Perm, content)
	}
	if err == nil && checkpoint.Sum(hash) != s.want.Blob {
		err = errors.New("its saved content is damaged")
	}
	if err == nil {
		err = p.check(s, true)
	}
	if err == nil {
		err = root.Rename(draft, name)
	}
	if err != nil {
		_ = root.Remove(draft)
	}
	return err
}

func link(root *os.Root, name string, content io.Reader) error {
	target, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	return root.Symlink(string(target), name)
}

// create gives a new file exactly that mode, whatever the umask is.
func create(root *os.Root, name string, perm fs.FileMode, content io.Reader) error {
	file, err := root.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, errors.Join(file.Chmod(perm), file.Close()))
}
