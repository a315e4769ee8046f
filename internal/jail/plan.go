package jail

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tyba/internal/agent"
	"tyba/internal/git"
	"tyba/internal/paths"
	"tyba/internal/sensitive"
)

// A plan is a layout being drawn. Its methods take absolute paths, and resolve them.
type plan struct {
	*layout
	Options
	launch agent.Launch
	cell   *cell
	// home and temp are resolved.
	home, temp string
	// dirs are the project's directories, and key names it.
	dirs []string
	key  string
	git  git.Program
	// userGit is git's configuration outside any repository.
	userGit git.Config
	// gitDirs are those that are locked already.
	gitDirs map[string]bool
	// wanted are the placeholders that this jail needs, and shared those that jails had when it began.
	wanted, shared claims
	// earlyLocks is how many more locks bubblewrap is to make.
	earlyLocks int
	// env are the variables that differ inside.
	env   []string
	login *login
	// keepAnswers is nil without a draft.
	keepAnswers func() error
	err         error
}

func (p *plan) check(err error) { p.err = errors.Join(p.err, err) }

// expand replaces a leading ~ with the home directory.
func (p *plan) expand(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return p.home + path[1:]
	}
	return path
}

// tooWide reports whether a directory holds the whole of the home or the temp directory, with their keys and sockets.
func (p *plan) tooWide(dir string) bool {
	return paths.Under(p.home, dir) || paths.Under(p.temp, dir) || paths.Under("/tmp", dir)
}

// follow resolves a path, and gives the jail the links on the way.
func (p *plan) follow(path string) string {
	end, trail := paths.Resolve(path)
	p.links = append(p.links, trail...)
	return end
}

// reveal shares a path with the jail.
func (p *plan) reveal(path string, a access) {
	path = p.follow(path)
	p.mount(path, path, a)
}

// planted reports whether a path leads through a link that a jail could have made.
func (p *plan) planted(path string) bool {
	_, trail := paths.Resolve(path)
	return slices.ContainsFunc(trail, func(l paths.Link) bool { return p.exposes(l.Path) })
}

// show makes a path readable, if there is such a path and the jail has nothing else for it.
func (p *plan) show(path string) {
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) || p.planted(path) {
		return
	}
	path = p.follow(path)
	if m := p.around(path); !m.shared() && m.path != path && !p.tooWide(path) && !paths.Under(path, "/proc") && !paths.Under(path, "/dev") {
		p.mount(path, path, readOnly)
	}
}

// private gives the jail a directory of its own at path, and returns where that is.
func (p *plan) private(path string, a access) string {
	path = p.follow(path)
	p.check(os.MkdirAll(p.root+path, 0o700))
	p.mount(path, p.root+path, a)
	return path
}

// substitute gives the jail a read-only file of its own at path.
func (p *plan) substitute(path, content string) {
	p.check(createFile(p.root+path, content))
	p.mount(path, p.root+path, readOnly)
}

// hide covers a path that a wider mount would show.
func (p *plan) hide(path string) {
	path = resolved(path)
	switch {
	case !exists(path) || !p.around(path).shared():
	case isDir(path):
		p.private(path, readOnly)
	default:
		p.substitute(path, "")
	}
}

// lock keeps the jail from changing what path leads to, and the way there. Where
// it is missing the placeholder stands in; without one it is locked when it appears.
func (p *plan) lock(path string, standIn *placeholder) {
	path, trail := paths.Resolve(path)
	for _, l := range trail {
		if p.exposes(l.Path) {
			p.locks[l.Path] = lock{}
		}
	}
	for standIn != nil && (!exists(filepath.Dir(path)) || p.shared[filepath.Dir(path)] != nil) {
		path, standIn = filepath.Dir(path), emptyDir
	}
	if !p.exposes(path) {
		return
	}
	if standIn != nil {
		p.wanted[path] = standIn
	}
	p.locks[path] = lock{standIn}
	if standIn != nil || exists(path) {
		p.mounts[path] = mount{path: path, source: path, access: readOnly, late: p.earlyLocks <= 0}
		p.earlyLocks--
	}
}

// earlyLocks returns how many locks are left to bubblewrap. It reads all its mounts again after each,
// so the time grows with their square. Where the kernel allows, it makes only those of an ordinary project.
func earlyLocks() int {
	if canRelock() {
		return 48
	}
	return math.MaxInt
}

// placePlaceholders makes those that are wanted, all at once. Where none can be made, neither can the jail make anything.
func (p *plan) placePlaceholders() {
	p.check(p.cell.claim(p.wanted))
	for path := range p.wanted {
		if !exists(path) && p.mounts[path].shared() {
			delete(p.mounts, path)
		}
	}
}

// lockDir also locks what the links in a directory lead to, such as a git hook that is kept among the sources.
func (p *plan) lockDir(dir string, standIn *placeholder) {
	p.lock(dir, standIn)
	p.lockBehind(1, dir)
}

// lockBehind locks what the paths lead to, and the links that are up to depth levels inside them.
func (p *plan) lockBehind(depth int, files ...string) {
	targets, links := sensitive.Behind(depth, files...)
	for _, path := range append(targets, links...) {
		p.lock(path, nil)
	}
}
