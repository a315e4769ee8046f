package stakes

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tyba/internal/lang"
	"tyba/internal/risk/effect"
)

func (c *counter) discard(ctx context.Context, loss effect.Effect) {
	dir := c.view.Locate(c.view.Resolve(loss.Path))
	repo := c.repository(dir)
	if repo == nil {
		c.doubt(Unforeseeable())
		return
	}
	c.Paths = append(c.Paths, filepath.ToSlash(repo.Root))
	switch loss.Loss {
	case effect.Changes:
		c.discardChanges(ctx, repo, dir, loss.Names)
	case effect.Untracked, effect.Ignored:
		c.discardUntracked(ctx, repo, dir, loss.Names, loss.Loss == effect.Ignored)
	case effect.Everything:
		c.discardChanges(ctx, repo, dir, loss.Names)
		c.discardUntracked(ctx, repo, dir, loss.Names, true)
	case effect.Stashes:
		c.tell(repo.stashes(ctx, loss.Names), func(n, some string) lang.Phrase { return lang.Say("stashes: {1} ({2})", n, some) })
	case effect.Branch, effect.Commits:
		c.tell(repo.orphans(ctx, loss), func(n, some string) lang.Phrase {
			return lang.Say("commits that no other branch has: {1} ({2})", n, some)
		})
	}
}

func (c *counter) discardChanges(ctx context.Context, repo *repository, dir string, pathspecs []string) {
	staged, edited, err := repo.changed(ctx, dir, pathspecs)
	if err != nil {
		c.doubt(Unforeseeable())
	}
	files := slices.Compact(slices.Sorted(slices.Values(slices.Concat(staged, edited))))
	if len(files) < len(staged)+len(edited) {
		c.doubt(lang.Say("a staged version of a file that has been edited since is not saved"))
	}
	for _, state := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply"} {
		if _, err := os.Lstat(filepath.Join(repo.GitDir, state)); err == nil {
			c.doubt(lang.Say("a merge or a rebase that is under way is not saved"))
		}
	}
	for _, name := range files {
		file := filepath.ToSlash(filepath.Join(repo.Root, name))
		if c.view.IsDir(file) {
			c.doubt(Unforeseeable()) // git removes a directory that is in a tracked file's place
		}
		c.lose(file)
	}
	c.tell(files, func(n, some string) lang.Phrase {
		return lang.Say("files with uncommitted changes: {1} ({2})", n, some)
	})
}

func (c *counter) discardUntracked(ctx context.Context, repo *repository, dir string, pathspecs []string, ignored bool) {
	files, err := repo.untracked(ctx, dir, pathspecs, ignored)
	if err != nil {
		c.doubt(Unforeseeable())
	}
	for _, name := range files {
		file := filepath.ToSlash(filepath.Join(dir, name))
		if strings.HasSuffix(name, "/") {
			file += "/.git" // git lists a repository in the place of its files
		}
		c.lose(file)
	}
	c.tell(files, func(n, some string) lang.Phrase { return lang.Say("files that are not in git: {1} ({2})", n, some) })
}
