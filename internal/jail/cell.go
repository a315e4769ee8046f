package jail

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// A cell is one jail's directory in the store. It is locked for as long as its
// process lives, and lists the placeholders that the jail rests on.
type cell struct {
	dir   string
	alive *os.File
	held  claims
}

// claims are placeholders by path.
type claims map[string]*placeholder

func cellsOf(store string) string { return filepath.Join(store, "cells") }

func (c *cell) root() string { return filepath.Join(c.dir, "root") }

func claimsFile(cellDir string) string { return filepath.Join(cellDir, "placeholders.json") }

func claimsOf(cellDir string) (held claims) {
	data, _ := os.ReadFile(claimsFile(cellDir)) // absent until there is one
	_ = json.Unmarshal(data, &held)
	return held
}

// exclusively runs a step that looks at other cells, with no other doing so.
func exclusively(cells string, step func() error) error {
	turn, err := lockFile(cells, true)
	if err != nil {
		return err
	}
	return errors.Join(step(), unlock(turn))
}

func openCell(store string) (*cell, error) {
	c, cells := &cell{held: claims{}}, resolved(cellsOf(store))
	if err := os.MkdirAll(cells, 0o700); err != nil {
		return nil, err
	}
	return c, exclusively(cells, func() (err error) {
		c.dir, err = os.MkdirTemp(cells, "")
		if err == nil {
			c.alive, err = lockFile(c.dir, true)
		}
		return err
	})
}

// claimed returns the placeholders of every jail.
func (c *cell) claimed() claims {
	all := claims{}
	for _, dir := range entries(filepath.Dir(c.dir)) {
		maps.Copy(all, claimsOf(dir))
	}
	return all
}

// claim puts a placeholder at each path that is missing, or shares the one that another jail has put there.
func (c *cell) claim(wanted claims) error {
	return exclusively(filepath.Dir(c.dir), func() error {
		var missing []string
		shared := c.claimed()
		for _, path := range slices.Sorted(maps.Keys(wanted)) {
			if !exists(path) {
				missing = append(missing, path)
			} else if shared[path] == nil {
				continue
			}
			c.held[path] = wanted[path]
		}
		// Recorded first, so that a sweep finds whatever a crash leaves.
		if err := c.record(); err != nil {
			return err
		}
		for _, path := range missing {
			if err := wanted[path].create(path); err != nil && !errors.Is(err, fs.ErrExist) && !cannotCreate(path, err) {
				return err
			}
		}
		return nil
	})
}

func (c *cell) record() error {
	data, _ := json.Marshal(c.held) // plain data
	draft := claimsFile(c.dir) + ".new"
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, claimsFile(c.dir))
}

func (c *cell) close() error {
	return errors.Join(unlock(c.alive), sweep(filepath.Dir(c.dir)))
}

// Sweep clears up after the jails in a store whose process has died.
func Sweep(store string) error {
	if len(entries(cellsOf(store))) == 0 {
		return nil
	}
	return sweep(cellsOf(store))
}

func sweep(cells string) error {
	var dead []*os.File
	err := exclusively(cells, func() (err error) {
		needed, left := claims{}, claims{}
		for _, dir := range entries(cells) {
			if lock, err := lockFile(dir, false); err == nil {
				dead = append(dead, lock)
				maps.Copy(left, claimsOf(dir))
			} else {
				maps.Copy(needed, claimsOf(dir))
			}
		}
		// The deepest first, so that its parent is empty in turn.
		for _, path := range slices.Backward(slices.Sorted(maps.Keys(left))) {
			if needed[path] == nil {
				err = errors.Join(err, left[path].remove(path))
			}
		}
		for _, lock := range dead {
			err = errors.Join(err, os.RemoveAll(claimsFile(lock.Name())))
		}
		return err
	})
	// A temp directory can be large, so others need not wait for this.
	for _, lock := range dead {
		err = errors.Join(err, removeTree(lock.Name()), unlock(lock))
	}
	return err
}

// removeTree also removes directories that forbid it, such as those of Go's module cache.
func removeTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = root.Chmod(path, 0o700)
		}
		return nil // the removal reports what is still in the way
	})
	return os.RemoveAll(dir)
}
