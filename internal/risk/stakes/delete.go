package stakes

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/bmatcuk/doublestar/v4"

	"tyba/internal/lang"
	"tyba/internal/paths"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/place"
	"tyba/internal/sensitive"
)

func (c *counter) delete(ctx context.Context, loss effect.Effect) {
	top := c.view.Locate(loss.Path)
	around := map[string]*repository{path.Dir(top): c.repository(path.Dir(top))}
	// The only error is the end of ctx: what cannot be listed cannot be deleted either.
	_ = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		file = filepath.ToSlash(file)
		repo := around[path.Dir(file)]
		switch {
		case err != nil:
		case !entry.IsDir():
			if matches(loss.Names, entry.Name()) {
				c.deleted[file] = repo
			}
		case loss.Reach < effect.Tree:
			return fs.SkipDir
		case entry.Name() == ".git" && matches(loss.Names, entry.Name()):
			c.gitDirs = append(c.gitDirs, file)
			return fs.SkipDir
		default:
			if _, err := os.Lstat(file + "/.git"); err == nil {
				repo = c.repository(file)
			}
			around[file] = repo
			if len(loss.Names) > 0 && matches(loss.Names, entry.Name()) {
				c.delete(ctx, effect.Effect{Path: loss.Path + file[len(top):], Reach: effect.Tree})
				return fs.SkipDir
			}
		}
		return ctx.Err()
	})
}

func matches(globs []string, name string) bool {
	return len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

func (c *counter) describeDeleted(ctx context.Context) (phrases []lang.Phrase) {
	var unsaved int
	for file, repo := range c.deleted {
		if repo == nil || c.loses(repo) || !repo.has(ctx, file) {
			unsaved++
		}
		c.lose(file)
	}
	count := strconv.Itoa(len(c.deleted))
	switch {
	case len(c.deleted) == 0:
	case len(c.deleted) == 1 && unsaved == 1:
		phrases = append(phrases, lang.Say("1 file, which is not in git as it is now"))
	case len(c.deleted) == 1:
		phrases = append(phrases, lang.Say("1 file, which is in git"))
	case unsaved == 0:
		phrases = append(phrases, lang.Say("{1} files, all of them in git", count))
	default:
		phrases = append(phrases, lang.Say("{1} files, {2} of them not in git", count, strconv.Itoa(unsaved)))
	}
	for _, gitDir := range slices.Compact(slices.Sorted(slices.Values(c.gitDirs))) {
		c.Paths = append(c.Paths, gitDir)
		var unpushed []string
		if repo := c.repository(path.Dir(gitDir)); repo != nil {
			unpushed = repo.subjects(ctx, "--all", "--not", "--remotes")
		}
		phrases = append(phrases, lang.Say("the repository {1}; commits that no remote has: {2}", c.view.Short(gitDir), strconv.Itoa(len(unpushed))))
	}
	return phrases
}

// loses reports whether a repository's history goes too, so that it keeps none of its files.
func (c *counter) loses(repo *repository) bool {
	return slices.ContainsFunc(c.gitDirs, func(gitDir string) bool { return paths.Under(filepath.ToSlash(repo.CommonDir), gitDir) })
}

// lose notes a file whose content would go.
func (c *counter) lose(file string) {
	c.Paths = append(c.Paths, file)
	// A copy that is made while a server writes may be of no use.
	if rel, inProject := c.view.InProject(file); inProject && sensitive.IsDatabase(place.Fold(rel)) {
		c.doubt(lang.Say("a copy of a database's file may not restore it"))
	}
}
