package place

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tyba/internal/paths"
	"tyba/internal/project"
	"tyba/internal/risk/hole"
	"tyba/internal/safefile"
)

const (
	maxLinks      = 40     // in one path, as in Linux
	maxPath       = 4096   // longer paths cannot be opened
	maxRemembered = 10_000 // links, or their absence
	maxEntries    = 50_000 // that one call may list, for globs and walks together
)

// A View is one call's look at the file system. It remembers what it saw, so it must not be kept.
type View struct {
	*Map
	links   map[string]string // "" for anything but a link
	planned map[string]string
	// plannedAs and listings give the spellings of names, where case is ignored.
	plannedAs       map[string]string
	listings        map[string][]string
	listed, resumed int
	// repositories are those around directories.
	repositories map[string]project.Project
}

// View starts a fresh look.
func (m *Map) View() *View {
	return &View{Map: m, links: map[string]string{}, listings: map[string][]string{}, repositories: map[string]project.Project{}}
}

// Link makes the view suppose that the resolved path p is a link to target.
func (v *View) Link(p, target string) {
	if v.planned == nil {
		v.planned, v.plannedAs = map[string]string{}, map[string]string{}
	}
	v.planned[p], v.plannedAs[Fold(p)] = target, p
}

// CopyLinks makes the view suppose that the links at and below one resolved path are also at another.
func (v *View) CopyLinks(from, to string) {
	links := append(v.LinksBelow(from), from)
	for _, link := range links {
		if target := v.link(link); target != "" {
			v.Link(to+link[len(from):], target)
		}
	}
}

// Supposes reports whether the view holds links that are not there yet.
func (v *View) Supposes() bool { return len(v.planned) > 0 }

func (v *View) follow(p string) string {
	p = v.native(p)
	if len(p) > maxPath || p == hole.Any {
		return hole.Any
	}
	done, rest := splitVolume(p)
	for hops := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		switch name {
		case "", ".":
			continue
		case "..":
			done = done[:max(strings.LastIndexByte(done, '/'), len(filepath.VolumeName(done)))]
			continue
		}
		next := v.child(done, name)
		if next == hole.Any {
			return next
		}
		if next == "/proc" || next == "/dev/fd" || isStream(next) {
			// The links there would be read as tyba's own, not the command's.
			return strings.TrimSuffix(next+"/"+rest, "/")
		}
		target := v.link(next)
		if target == "" {
			done = next
			continue
		}
		if IsAbs(target) {
			done, target = splitVolume(v.native(target))
		}
		hops++
		if hops > maxLinks || hole.Wild(done+target) {
			return hole.Any
		}
		rest = target + "/" + rest
	}
	if isVolume(done) {
		return done + "/"
	}
	return done
}

// ResolveEntry is like Resolve, but leaves a link at the end of the path alone.
func (v *View) ResolveEntry(p string) string {
	dir, name := path.Split(v.native(p))
	if name == "" || name == "." || name == ".." || name == hole.Any || isVolume(dir+name) {
		return v.Resolve(p)
	}
	return v.child(strings.TrimSuffix(v.Resolve(dir), "/"), name)
}

func splitVolume(p string) (volume, rest string) {
	length := len(filepath.VolumeName(p))
	return p[:length], p[length:]
}

func isVolume(p string) bool { return len(p) == len(filepath.VolumeName(p)) }

func (v *View) link(p string) string {
	if target, ok := v.planned[p]; ok {
		return target
	}
	target, seen := v.links[p]
	if !seen {
		if len(v.links) == maxRemembered {
			clear(v.links)
		}
		target, _ = os.Readlink(v.Locate(p)) // an error means that it is no link
		target = hole.Foreign(filepath.ToSlash(target))
		v.links[p] = target
	}
	return target
}

// IsDir reports whether p leads to a directory now.
func (v *View) IsDir(p string) bool {
	info, err := os.Stat(v.reach(p, v.Resolve))
	return err == nil && info.IsDir()
}

// Exists reports whether there is an entry at p now.
func (v *View) Exists(p string) bool {
	_, err := os.Lstat(v.reach(p, v.ResolveEntry))
	return err == nil
}

// Text returns what a regular file holds, or [hole.Any] if it cannot be read or is too large to be source code.
func (v *View) Text(p string) string {
	const maxSource = 1 << 20
	data, err := safefile.Read(v.reach(p, v.Resolve), maxSource)
	v.listed += len(data) >> 8
	if err != nil || v.Exhausted() {
		return hole.Any
	}
	return hole.Foreign(string(data))
}

// Exhausted reports whether the view has listed all that it may, so that globs and walks are incomplete.
func (v *View) Exhausted() bool { return v.listed > maxEntries }

// Resume lets an exhausted view list a little more, a limited number of times.
func (v *View) Resume() {
	const times, each = 50, 2000
	if v.resumed < times {
		v.resumed, v.listed = v.resumed+1, maxEntries-each
	}
}

func (v *View) entries(dir string) []fs.DirEntry {
	v.listed++
	if v.Exhausted() || !v.IsDir(dir) {
		return nil
	}
	entries, _ := os.ReadDir(v.reach(dir, v.Resolve)) // what cannot be listed here cannot be listed by the command
	v.listed += len(entries)
	return entries
}

// Glob returns the words that a shell in dir expands a pattern to. As in zsh, ** descends.
func (v *View) Glob(dir, pattern string) []string {
	found := []string{""}
	parts := strings.Split(pattern, "/")
	for i, part := range parts {
		last := i == len(parts)-1
		var next []string
		for _, prefix := range found {
			next = append(next, v.globStep(dir, prefix, part, last)...)
		}
		found = next
	}
	return found
}

func (v *View) globStep(dir, prefix, part string, last bool) (found []string) {
	separator := "/"
	if last {
		separator = ""
	}
	if !strings.ContainsAny(part, `*?[\`) {
		if last && !v.Exists(Join(dir, prefix+part)) {
			return nil
		}
		return []string{prefix + part + separator}
	}
	descends := part == "**" && !last
	if descends {
		found = append(found, prefix)
	}
	// Braces are gone by now, so those that remain are literal.
	glob := strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`).Replace(part)
	dotted := strings.HasPrefix(strings.TrimPrefix(part, `\`), ".")
	if dotted && doublestar.MatchUnvalidated(glob, "..") {
		found = append(found, prefix+".."+separator)
	}
	for _, entry := range v.entries(Join(dir, prefix)) {
		name := hole.Foreign(entry.Name())
		switch {
		case name[0] == '.' && !dotted:
		case descends && entry.IsDir():
			found = append(found, v.globStep(dir, prefix+name+"/", part, last)...)
		case doublestar.MatchUnvalidated(glob, name):
			found = append(found, prefix+name+separator)
		}
	}
	return found
}

// HasFlagLikeName reports whether a listing of dir could be taken for a flag.
func (v *View) HasFlagLikeName(dir string) bool {
	return slices.ContainsFunc(v.entries(dir), func(entry fs.DirEntry) bool { return FlagLike(entry.Name()) })
}

// FlagLike reports whether a program could take a file's name for a flag, whole or split at its spaces.
func FlagLike(name string) bool {
	return strings.HasPrefix(name, "-") || slices.ContainsFunc(strings.Fields(name), func(word string) bool { return len(word) > 1 && word[0] == '-' })
}

// HasPlainNames reports whether no name in dir is a secret's or could be taken for a flag.
func (v *View) HasPlainNames(dir string) bool {
	return !slices.ContainsFunc(v.entries(dir), func(entry fs.DirEntry) bool { return FlagLike(entry.Name()) || SecretName(entry.Name()) })
}

// Shadows reports whether a file at the resolved path would be run in place of an installed program.
func (v *View) Shadows(p string) bool {
	dir, name := path.Dir(p), path.Base(p)
	onPath := slices.ContainsFunc(filepath.SplitList(v.env["PATH"]), func(entry string) bool {
		entry = filepath.ToSlash(entry)
		return path.Base(entry) == path.Base(dir) && IsAbs(entry) && v.Resolve(entry) == dir || !IsAbs(entry) && path.Join(v.Dir, entry) == dir
	})
	if !onPath {
		return false
	}
	installed := v.LookPath(v.Dir, name)
	return installed != "" && v.Zone(installed) != Project && v.Zone(installed) != Temp
}

// Walk visits the entries of a tree, without following links or entering .git.
func (v *View) Walk(dir string, visit func(p string, entry fs.DirEntry)) {
	for _, entry := range v.entries(dir) {
		p := strings.TrimSuffix(dir, "/") + "/" + hole.Foreign(entry.Name())
		visit(p, entry)
		if entry.IsDir() && entry.Name() != ".git" {
			v.Walk(p, visit)
		}
	}
}

// LinksBelow returns the symbolic links in a tree, supposed ones included.
func (v *View) LinksBelow(dir string) (links []string) {
	v.listed += len(v.planned)
	if v.Exhausted() || v.link(dir) != "" {
		return nil
	}
	for p := range v.planned {
		if paths.Under(p, dir) {
			links = append(links, p)
		}
	}
	slices.Sort(links)
	v.Walk(dir, func(p string, entry fs.DirEntry) {
		if entry.Type()&fs.ModeSymlink != 0 {
			links = append(links, p)
		}
	})
	return links
}

// TrackedLinksBelow is [View.LinksBelow] without the links that git is known not to track.
func (v *View) TrackedLinksBelow(dir string) (links []string) {
	repo := v.Repository(dir)
	tracked, known := repo.TrackedLinks()
	v.listed += maxEntries / 100
	if !known || v.Supposes() || v.Exhausted() {
		return v.LinksBelow(dir)
	}
	for _, name := range tracked {
		if link := filepath.ToSlash(repo.Root) + "/" + hole.Foreign(name); paths.Under(link, dir) {
			links = append(links, link)
		}
	}
	return links
}

// LookPath returns the file that a shell in dir would run for name, resolved, or "".
func (v *View) LookPath(dir, name string) string {
	for _, entry := range filepath.SplitList(v.env["PATH"]) {
		entry = filepath.ToSlash(entry)
		file := Join(dir, entry) + "/" + name
		// An agent can add programs to the project or the temp directory at any time.
		settled := IsAbs(entry) && deepest(entry, v.roots) == "" && deepest(entry, v.temps) == ""
		if known, ok := v.programs.Load(file); ok {
			if resolved, _ := known.(string); resolved != "" {
				return resolved
			}
			continue
		}
		resolved := ""
		for _, suffix := range programSuffixes {
			if info, err := os.Stat(v.reach(file+suffix, v.Resolve)); resolved == "" && err == nil && !info.IsDir() {
				resolved = v.Resolve(file + suffix)
			}
		}
		if settled && v.Zone(v.Resolve(entry)) != Project {
			v.programs.Store(file, resolved)
		}
		if resolved != "" {
			return resolved
		}
	}
	return ""
}
