package undo

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"tyba/internal/api"
	"tyba/internal/checkpoint"
	"tyba/internal/lang"
)

// A gitDirStep puts a deleted git directory back. No undo ever removes or overwrites one.
type gitDirStep struct {
	api.Item
	checkpoint.LostGitDir
}

func (p *plan) planGitDirs() {
	for _, lost := range p.gitDirs {
		if slices.ContainsFunc(p.gitDirSteps, func(s gitDirStep) bool { return s.Path == lost.Path }) {
			continue // the earliest copy is the one from before all the changes
		}
		s := gitDirStep{api.Item{Action: api.Skip, Name: p.name(lost.Path, true)}, lost}
		_, err := os.Stat(lost.Copy)
		switch {
		case err != nil:
			s.Note = lang.Say("tyba has no copy, so the commits and stashes that no remote has are lost")
		case p.tree.Stat(lost.Path).Kind != checkpoint.Absent || p.obstacle(lost.Path) != "":
			s.Note = lang.Say("to get it back as it was, move away what is in its place, and undo again")
		default:
			s.Action, s.Note = api.Restore, lang.Say("the repository, with its commits and stashes")
		}
		p.gitDirSteps = append(p.gitDirSteps, s)
	}
}

func (p *plan) applyGitDir(s gitDirStep) error {
	root, name, err := p.locate(s.Path)
	if err != nil {
		return err
	}
	draft := draftOf(name)
	if err := root.RemoveAll(draft); err != nil {
		return err
	}
	err = filepath.WalkDir(s.Copy, func(from string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return copyInto(root, path.Join(draft, filepath.ToSlash(from[len(s.Copy):])), from, entry)
	})
	if err != nil {
		return errors.Join(err, root.RemoveAll(draft))
	}
	return root.Rename(draft, name)
}

func copyInto(root *os.Root, name, from string, entry fs.DirEntry) error {
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return root.Mkdir(name, info.Mode().Perm())
	case !info.Mode().IsRegular():
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return root.Symlink(target, name)
	}
	content, err := os.Open(from)
	if err != nil {
		return err
	}
	defer content.Close()
	return create(root, name, info.Mode().Perm(), content)
}
