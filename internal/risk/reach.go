package risk

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"tyba/internal/grant"
	"tyba/internal/lang"
	"tyba/internal/paths"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/place"
)

// maxCopies is how many are told apart. After more, any directory may be one.
const maxCopies = 256

// judgePath finds the places that an effect could reach, through links, listings and holes, and judges each.
func (j *judge) judgePath(e effect.Effect) {
	if e.Kind == effect.Alias || e.Kind == effect.Copy {
		j.noteLinks(e)
		return
	}
	j.reach(j.view, e)
	if j.future != nil && j.future.Supposes() {
		j.reach(j.future, e)
	}
}

// noteLinks notes the links that the rest of the call could go through.
func (j *judge) noteLinks(e effect.Effect) {
	if j.future == nil {
		j.future = j.view.View()
	}
	switch name := j.future.ResolveEntry(e.Path); {
	case hole.Many(name):
		j.future.Link(path.Dir(name[:hole.Index(name)]+"x"), hole.Any)
	case e.Kind == effect.Alias:
		j.future.Link(name, e.Source)
	default:
		if len(j.copied) == maxCopies {
			j.copied = []string{"/"}
		}
		j.copied = append(j.copied, name)
		j.future.CopyLinks(j.future.ResolveEntry(e.Source), name)
		if j.future.Exhausted() {
			j.future.Link(name, hole.Any)
		}
	}
}

func (j *judge) reach(view *place.View, e effect.Effect) {
	switch {
	case hole.Wild(e.Path) || slices.ContainsFunc(e.Names, hole.Wild):
		j.unknownPath(e)
	case hole.Many(e.Path):
		j.listing(view, e)
	case hole.In(e.Path):
		j.numbered(view, e)
	default:
		j.resolved(view, e)
	}
}

// numbered judges a path with numbers or hashes in it: as a new file, and as each file that it could name.
func (j *judge) numbered(view *place.View, e effect.Effect) {
	j.resolved(view, at(e, hole.Fill(e.Path, "0")))
	if e.Kind == effect.Delete {
		return // it would count as deleting all of them
	}
	fixed := hole.Fill(e.Path, "")
	for _, match := range view.Glob("/", hole.Fill(globEscaper().Replace(e.Path), "*")) {
		if withoutHex(match) == withoutHex(fixed) {
			j.resolved(view, at(e, match))
		}
	}
	if view.Exhausted() {
		j.unknownPath(e)
	}
}

var globEscaper = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
})

// withoutHex drops the characters that numbers, hashes and dates are made of.
func withoutHex(p string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("0123456789abcdef:_-", r) {
			return -1
		}
		return r
	}, p)
}

func at(e effect.Effect, p string) effect.Effect {
	e.Path = p
	return e
}

func (j *judge) resolved(view *place.View, e effect.Effect) {
	entry := view.ResolveEntry(e.Path)
	target := entry
	if e.Reach != effect.Entry && (e.Kind != effect.Delete || e.Reach == effect.File) {
		target = view.Resolve(entry)
	}
	if hole.Wild(target) {
		j.unknownPath(e)
		return
	}
	j.place(at(e, target))
	if target != entry {
		j.applyPathRules(e, j.locate(entry))
	}
	// A link in a sensitive place is sensitive wherever it leads.
	if target != entry && (view.Secret(entry) || e.Kind == effect.Write && j.setsPolicy(j.locate(entry), false)) {
		j.place(at(e, entry))
	}
	if e.Reach == effect.Links && view.Zone(target) != place.Elsewhere {
		j.links(view, e, view.LinksBelow(target), target, "")
	}
}

// links judges where the links below dir lead, if their names match the glob.
func (j *judge) links(view *place.View, e effect.Effect, links []string, dir, glob string) {
	for _, link := range links {
		target := view.Resolve(link)
		if !picks(glob, path.Base(link)) || e.Reach == effect.File && e.Kind == effect.Read && j.view.IsDir(target) {
			continue
		}
		if e.Reach == effect.Links && paths.Under(target, dir) {
			j.place(at(e, target))
		} else {
			j.reach(view, at(e, link))
		}
	}
	if view.Exhausted() {
		f := yellow("unseen-links", lang.Say("may follow links under {1}, which is too large to check", view.Short(dir)))
		j.add(offer(f, grant.New(grant.FollowLinks)))
	}
}

func picks(glob, name string) bool {
	return glob == "" || !doublestar.ValidatePattern(glob) || doublestar.MatchUnvalidated(glob, name)
}

// listing judges an effect on the paths that a program such as find has listed.
func (j *judge) listing(view *place.View, e effect.Effect) {
	root, marker, glob, suffix := hole.Listing(e.Path)
	dir := view.Resolve(root)
	if suffix != "" && !hole.In(suffix) {
		// find lists the root too, and "." with a "." after it is the parent.
		if itself := strings.TrimSuffix(root, "/"); picks(glob, path.Base(itself)) && (marker == hole.Listed || !view.IsDir(dir)) {
			j.reach(view, at(e, itself+suffix))
		}
		glob = cmp.Or(glob, "*")
	}
	glob += suffix
	// Some programs print their names without "./", so text before the listing would become part of one.
	joined := strings.HasSuffix(root, "./") && !strings.HasSuffix(root, "/./") && !strings.HasSuffix(root, "/../")
	if joined || hole.In(dir+glob) || strings.Contains(glob, "/") || view.HasFlagLikeName(dir) {
		j.unknownPath(e)
		return
	}
	switch {
	case e.Kind == effect.Delete, e.Reach == effect.Entry, view.Zone(dir) == place.Elsewhere:
	case marker == hole.Listed:
		j.links(view, e, view.LinksBelow(dir), dir, glob)
	case marker == hole.Tracked:
		j.links(view, e, view.TrackedLinksBelow(dir), dir, glob)
	}
	e.Path, e.Reach = dir, max(e.Reach, effect.Tree)
	if glob != "" {
		e.Names = append(slices.Clip(e.Names), glob)
	}
	switch e.Kind {
	case effect.List, effect.Read:
		j.place(e)
	case effect.Write, effect.Delete, effect.Mention, effect.Rewrite:
		j.changeMany(view, e, glob)
	default:
		j.unknownPath(e)
	}
}

// changeMany judges a change to whichever files below a directory match the glob.
func (j *judge) changeMany(view *place.View, e effect.Effect, glob string) {
	dir, some := e.Path, e.Path+"/"+glob
	if glob == "" {
		some += "*"
	}
	j.applyPathRules(e, j.locate(dir))
	if e.Kind == effect.Delete && view.Zone(dir) == place.Project {
		if j.findsOnlyProducts(dir, glob) {
			j.add(cleaning(view.Short(some)))
			return
		}
		j.lose(e)
		j.add(grave("delete-many", lang.Say("deletes the files that it finds under {1}", view.Short(dir))))
		return
	}
	sensitive := false
	e.Reach, e.Names = effect.File, nil
	if view.Zone(dir) != place.Elsewhere {
		view.Walk(dir, func(p string, entry fs.DirEntry) {
			picked := picks(glob, entry.Name()) || entry.Name() == ".git" && (picks(glob, "config") || picks(glob, "pre-commit"))
			if !sensitive && picked {
				s := j.locate(p)
				sensitive = s.zone == place.Guarded || view.Secret(p) || e.Kind == effect.Write && j.setsPolicy(s, false) ||
					s.zone == place.Project && view.Zone(dir) != place.Project
			}
		})
	}
	j.place(at(e, some))
	if sensitive || view.Exhausted() {
		j.add(yellow("unknown-files", lang.Say("may reach secrets or settings among the files under {1}", view.Short(dir))))
	}
}

// unknownPath judges an effect on a path that could be anywhere. What is known of its end may still show a secret.
func (j *judge) unknownPath(e effect.Effect) {
	shown := j.view.Short(strings.TrimPrefix(e.Path, j.view.Dir+"/"))
	known := path.Join(j.view.Home, hole.Fill(e.Path[max(strings.LastIndex(e.Path, hole.Any), 0):], ""))
	if e.Kind == effect.Delete && !j.guessed {
		j.lose(effect.Effect{Kind: effect.Delete, Path: hole.Any})
	}
	switch {
	case e.Kind == effect.Delete && e.Reach >= effect.Tree:
		j.add(grave("delete-tree", lang.Say("deletes {1} and everything in it", shown)))
	case e.Kind != effect.List && hole.Wild(e.Path) && j.view.Secret(known):
		j.add(grave("secret", lang.Say("touches {1}, which may hold secrets", shown)))
	case e.Kind == effect.Write && place.SetsPolicy(paths.Rel(known, j.view.Home), false):
		j.add(red("policy-file", lang.Say("changes {1}, which runs code or sets policy later", shown)))
	case e.Kind == effect.Recall:
	case e.Kind == effect.Execute:
		j.add(yellow("arbitrary-code", lang.Say("{1} runs arbitrary code", shown)))
	default:
		j.add(yellow("unknown-path", lang.Say("uses a path that is only known when it runs")))
	}
}
