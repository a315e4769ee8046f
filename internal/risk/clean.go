package risk

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tyba/internal/api"
	"tyba/internal/grant"
	"tyba/internal/lang"
	"tyba/internal/paths"
	"tyba/internal/risk/place"
	"tyba/internal/sensitive"
)

// maxProducts bounds how often git is asked in one call. Further directories are not taken for build products.
const maxProducts = 64

func cleaning(name string) api.Finding {
	return offer(yellow("clean", lang.Say("deletes {1}, which a build makes again", name)), grant.New(grant.Clean))
}

// isProduct reports whether a place is a build product or a cache, or lies in one, and deleting it loses nothing else.
func (j *judge) isProduct(s location) bool {
	names := strings.Split(s.rel, "/")
	at := slices.IndexFunc(names, sensitive.IsRemade)
	if s.zone != place.Project || at < 0 || j.view.Vital(s.path) || j.view.Secret(s.path) || sensitive.IsDatabase(place.Fold(s.rel)) {
		return false
	}
	product := j.worktreeOf(s) + "/" + strings.Join(names[:at+1], "/")
	// The call may just have moved something there.
	if slices.ContainsFunc(j.copied, func(to string) bool { return paths.Under(to, s.path) || paths.Under(s.path, to) }) {
		return false
	}
	return !j.view.Exists(product) || !j.view.Exists(product+"/.git") && !j.holdsUserData(s.path) && j.isIgnored(product)
}

// holdsUserData looks for what people put in a directory themselves. Further down, installed packages have such files too.
func (j *judge) holdsUserData(dir string) bool {
	return slices.ContainsFunc(append(j.view.Glob(dir, "*"), j.view.Glob(dir, ".[!.]*")...), func(name string) bool {
		entry := j.locate(dir + "/" + name)
		return name == ".git" || sensitive.IsDatabase(place.Fold(entry.rel)) || place.SecretName(name) && !j.view.IsDir(entry.path)
	})
}

// isIgnored is false too where git cannot tell, as outside a repository.
func (j *judge) isIgnored(p string) bool {
	ignored, asked := j.products[p]
	if !asked && len(j.products) < maxProducts {
		root := filepath.ToSlash(j.view.Repository(path.Dir(p)).Root)
		if paths.Under(p, root) {
			ignored, _ = j.view.Git().IgnoresAll(context.Background(), j.view.Locate(root), paths.Rel(p, root))
		}
		j.products[p] = ignored
	}
	return ignored
}

// findsOnlyProducts reports whether all that a glob picks below dir is a build product.
func (j *judge) findsOnlyProducts(dir, glob string) bool {
	if j.isProduct(j.locate(dir)) {
		return true
	}
	only := sensitive.IsRemade(glob) && len(j.copied) == 0
	if only {
		j.view.Walk(dir, func(p string, entry fs.DirEntry) {
			only = only && (!picks(strings.ToLower(glob), strings.ToLower(entry.Name())) || j.isProduct(j.locate(p)))
		})
	}
	return only && !j.view.Exhausted()
}
