// Package stakes counts what a call that deletes or discards would lose.
package stakes

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tyba/internal/lang"
	"tyba/internal/project"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/place"
)

// Count describes the losses, as far as it gets before ctx ends.
func Count(ctx context.Context, view *place.View, losses []effect.Effect) (phrases []lang.Phrase) {
	c := counter{view: view, repos: map[string]*repository{}, files: map[string]bool{}}
	for _, loss := range losses {
		switch {
		case hole.In(loss.Path + strings.Join(loss.Names, "")):
		case loss.Kind == effect.Delete:
			c.delete(ctx, loss)
		default:
			for _, phrase := range c.discard(ctx, loss) {
				if !slices.ContainsFunc(phrases, func(p lang.Phrase) bool { return p.String() == phrase.String() }) {
					phrases = append(phrases, phrase)
				}
			}
		}
	}
	return append(c.deleted(ctx), phrases...)
}

type counter struct {
	view  *place.View
	repos map[string]*repository // by root

	files   map[string]bool // the files that would be deleted
	unsaved int             // how many of them git does not have as they are
	partial bool
}

// repository returns the one around dir, or nil.
func (c *counter) repository(dir string) *repository {
	found := project.Enclosing(dir)
	if found.GitDir == "" {
		return nil
	}
	if c.repos[found.Root] == nil {
		c.repos[found.Root] = &repository{Project: found, program: c.view.Git()}
	}
	return c.repos[found.Root]
}

func (c *counter) delete(ctx context.Context, loss effect.Effect) {
	c.partial = c.partial || ctx.Err() != nil
	if c.partial {
		return
	}
	top := c.view.Locate(loss.Path)
	repo := c.repository(top)
	if !c.view.IsDir(loss.Path) {
		repo = c.repository(path.Dir(top))
	}
	// The only error is the end of ctx: what cannot be listed cannot be deleted either.
	c.partial = nil != filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || c.files[file]:
		case entry.IsDir() && loss.Reach < effect.Tree:
			return fs.SkipDir
		case !entry.IsDir() && matches(loss.Names, entry.Name()):
			c.files[file] = true
			if repo == nil || !repo.has(ctx, file) {
				c.unsaved++
			}
		}
		return ctx.Err()
	})
}

func matches(globs []string, name string) bool {
	return len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

func (c *counter) deleted(ctx context.Context) []lang.Phrase {
	count, unsaved := strconv.Itoa(len(c.files)), strconv.Itoa(c.unsaved)
	var phrase lang.Phrase
	switch {
	case len(c.files) == 0:
		return nil
	case c.partial || ctx.Err() != nil:
		phrase = lang.Say("{1} or more files; there was no time to count them all", count)
	case len(c.files) == 1 && c.unsaved == 1:
		phrase = lang.Say("1 file, which is not in git as it is now")
	case len(c.files) == 1:
		phrase = lang.Say("1 file, which is in git")
	case c.unsaved == 0:
		phrase = lang.Say("{1} files, all of them in git", count)
	default:
		phrase = lang.Say("{1} files, {2} of them not in git", count, unsaved)
	}
	return []lang.Phrase{phrase}
}

func (c *counter) discard(ctx context.Context, loss effect.Effect) (phrases []lang.Phrase) {
	dir := c.view.Locate(c.view.Resolve(loss.Path))
	repo := c.repository(dir)
	if repo == nil || ctx.Err() != nil {
		return nil
	}
	tell := func(items []string, known bool, say func(count, examples string) lang.Phrase) {
		if known && len(items) > 0 {
			phrases = append(phrases, say(strconv.Itoa(len(items)), examples(items)))
		}
	}
	if loss.Loss == effect.Changes || loss.Loss == effect.Everything {
		files, known := repo.changed(ctx, dir, loss.Names)
		tell(files, known, func(n, some string) lang.Phrase {
			return lang.Say("files with uncommitted changes: {1} ({2})", n, some)
		})
	}
	switch loss.Loss {
	case effect.Untracked, effect.Ignored, effect.Everything:
		files, known := repo.untracked(ctx, dir, loss.Names, loss.Loss == effect.Ignored)
		tell(files, known, func(n, some string) lang.Phrase { return lang.Say("files that are not in git: {1} ({2})", n, some) })
	case effect.Stashes:
		stashes, known := repo.stashes(ctx, loss.Names)
		tell(stashes, known, func(n, some string) lang.Phrase { return lang.Say("stashes: {1} ({2})", n, some) })
	case effect.Branch:
		commits, known := repo.onlyOn(ctx, loss.Names)
		tell(commits, known, func(n, some string) lang.Phrase {
			return lang.Say("commits that no other branch has: {1} ({2})", n, some)
		})
	default:
	}
	return phrases
}

func examples(items []string) string {
	const shown = 3
	if len(items) > shown {
		items = append(items[:shown:shown], "…")
	}
	return strings.Join(items, ", ")
}
