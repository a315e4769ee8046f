// Package place says where a path really leads and what kind of place that is.
// All paths here are absolute and written with forward slashes.
package place

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"tyba/internal/git"
	"tyba/internal/paths"
	"tyba/internal/project"
	"tyba/internal/sensitive"
)

// A Zone is a kind of place.
type Zone int

// The zones.
const (
	Elsewhere Zone = iota
	Project
	Temp
	Toolchain // module caches, system headers, harmless system facts
	Stream    // /dev/null and the standard streams
	Process   // /proc, whose links mean something else to every process
	Scratch   // the agent's scratch, plan and task files
	Notes     // the agent's skills and saved tool output
	Memory    // the agent's memory for this project
	Guarded   // tyba's own files
)

// Config is what a [Map] is drawn from.
type Config struct {
	Dir                            string
	AddDirs, Env, Guarded, Secrets []string
	// Writable are further places where the agent may have put programs.
	Writable []string
	Agents   []Agent
	Locate   func(string) string
}

// A Map knows the places around one project. It is safe for concurrent use.
type Map struct {
	// Dir is where the session started, Root the top of its work tree, and Home the user's.
	Dir, Root, Home string
	// Git returns the git that the agent would run, unless the agent could have written it.
	Git func() git.Program
	// AtLaunch is git's configuration for the project when the map was drawn. It is empty if git could not tell.
	AtLaunch git.Config

	// system is the operating system, and volume the drive or share of Dir on Windows.
	system, volume                    string
	env                               map[string]string
	roots, repos, temps, toolchains   []string
	guarded, secretPaths, secretGlobs []string // folded
	areas                             []Area
	worktreeDirs                      []string
	locate                            func(string) string
	programs                          sync.Map // name → where PATH finds it outside the project

	// secretNames and policyNames are the user's files as they are named, whose links the searches follow.
	secretNames, policyNames   []string
	secretSearch, policySearch search
	mu                         sync.Mutex
	repoSearches               map[project.Project]*search
}

// NewMap looks at the project as it stands now.
func NewMap(config Config) *Map { return newMap(config, runtime.GOOS) }

func newMap(config Config, system string) *Map {
	m := &Map{system: system, volume: filepath.ToSlash(filepath.VolumeName(config.Dir)), env: map[string]string{}, locate: config.Locate}
	m.repoSearches = map[project.Project]*search{}
	for _, entry := range config.Env {
		name, value, _ := strings.Cut(entry, "=")
		m.env[variableName(name)] = value
	}
	view := m.View()
	resolve := func(p string) string {
		if !IsAbs(p) {
			p, _ = filepath.Abs(p) // fails only without a working directory, and then names no place
		}
		return view.Resolve(Clean(p))
	}
	home, _ := os.UserHomeDir()
	m.Home = resolve(m.envOr("HOME", m.envOr("USERPROFILE", home)))
	m.Dir = resolve(config.Dir)

	own := project.Find(m.Dir)
	m.Root = resolve(own.Root)
	if m.TooWide(m.Root) {
		own, m.Root = project.Project{}, m.Dir
	}
	m.repos = []string{own.CommonDir}
	for _, dir := range slices.Concat([]string{m.Root}, own.Worktrees(), config.AddDirs) {
		dir = resolve(Join(m.Dir, m.Expand(dir)))
		if !m.TooWide(dir) {
			m.roots = append(m.roots, dir)
			if repo := project.Enclosing(dir); filepath.ToSlash(repo.Root) == dir {
				m.repos = append(m.repos, repo.CommonDir)
			}
		}
	}
	places := func(paths []string) (resolved []string) {
		for _, p := range paths {
			p = m.Expand(p)
			if IsAbs(p) && !m.TooWide(resolve(p)) {
				resolved = append(resolved, resolve(p))
			}
		}
		return resolved
	}
	m.temps = m.tempDirs(resolve)
	m.toolchains = places(append(strings.Fields(toolchains), m.env["GOMODCACHE"], m.env["GOROOT"], m.env["JAVA_HOME"],
		m.envOr("GOPATH", "~/go")+"/pkg/mod", m.envOr("CARGO_HOME", "~/.cargo")+"/registry", m.env["VIRTUAL_ENV"]))
	secrets := append(sensitive.SecretPaths(), m.env["KUBECONFIG"])
	for _, agent := range config.Agents {
		m.addAgent(agent, resolve)
		secrets = append(secrets, agent.Secrets...)
		m.policyNames = append(m.policyNames, agent.Policy...)
	}
	m.policyNames = append(m.policyNames, sensitive.UserPolicy(m.Home, func(name string) string { return m.env[name] })...)
	for _, secret := range slices.Concat(secrets, config.Secrets) {
		if secret != "" {
			m.secretNames = append(m.secretNames, Join(m.Root, m.Expand(secret)))
		}
	}
	m.secretPaths = foldAll(places(secrets))
	writable := places(config.Writable)
	m.Git = sync.OnceValue(func() git.Program {
		return git.Find(config.Env, func(p string) bool {
			zone := m.Zone(filepath.ToSlash(p))
			return zone == Project || zone == Temp || zone == Scratch || deepest(p, writable) != ""
		})
	})
	if own.CommonDir != "" {
		m.AtLaunch, _ = m.Git().Config(context.Background(), m.Locate(m.Root))
	}
	guarded, _ := sensitive.Behind(1, config.Guarded...)
	m.guarded = foldAll(places(guarded))
	for _, glob := range config.Secrets {
		glob = strings.TrimSuffix(m.Expand(glob), "/")
		if strings.HasPrefix(glob, "../") {
			glob = path.Join(m.Root, glob)
		}
		m.secretGlobs = append(m.secretGlobs, Fold(glob))
		// Paths are judged with their links resolved, so the glob's fixed part must be known that way too.
		if fixed, _, _ := strings.Cut(glob, "*"); IsAbs(glob) {
			if fixed != glob {
				fixed = path.Dir(fixed)
			}
			m.secretGlobs = append(m.secretGlobs, Fold(path.Join(resolve(fixed), glob[len(fixed):])))
		}
	}
	return m
}

const toolchains = `/usr/include /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/bin /usr/sbin /usr/src /bin /sbin /lib
	/usr/local/bin /usr/local/go /usr/local/include /usr/local/lib /usr/local/share /usr/local/Cellar /nix/store
	/opt/homebrew/bin /opt/homebrew/Cellar /opt/homebrew/include /opt/homebrew/lib /opt/homebrew/opt /opt/homebrew/share
	/Library/Developer /Library/Frameworks /Library/Java /Applications/Xcode.app /System/Library/Frameworks
	~/go/pkg/mod ~/sdk ~/.cargo/git/checkouts ~/.rustup/toolchains ~/.m2/repository ~/.gradle/caches ~/.ivy2/cache
	~/.nvm/versions ~/.bun/install/cache ~/.local/share/pnpm/store ~/Library/pnpm/store ~/.pyenv/versions ~/.local/lib
	~/.local/share/uv/python ~/.cache/pypoetry/virtualenvs ~/.rbenv/versions ~/.rvm/gems ~/.gem/ruby ~/.asdf/installs
	~/.local/share/mise/installs ~/.sdkman/candidates ~/.nuget/packages ~/.pub-cache/hosted ~/.composer/vendor
	/etc/os-release /etc/lsb-release /etc/debian_version /etc/alpine-release /etc/redhat-release /etc/shells /etc/timezone
	/proc/cpuinfo /proc/meminfo /proc/version /proc/loadavg /proc/uptime`

func (m *Map) tempDirs(resolve func(string) string) (dirs []string) {
	for _, dir := range []string{"/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders", m.env["TMPDIR"], m.env["TEMP"]} {
		if IsAbs(dir) && resolve(dir) != m.Home && !strings.HasSuffix(resolve(dir), "/") {
			dirs = append(dirs, resolve(dir))
		}
	}
	return dirs
}

// Getenv returns a variable of the agent's environment.
func (m *Map) Getenv(name string) (string, bool) {
	value, ok := m.env[variableName(name)]
	return value, ok
}

func (m *Map) envOr(name, fallback string) string {
	if value := m.env[name]; value != "" {
		return value
	}
	return fallback
}

// TooWide reports whether dir holds the whole home directory or file system.
func (m *Map) TooWide(dir string) bool {
	return paths.Under(Fold(m.Home), Fold(dir)) || filepath.Dir(dir) == filepath.FromSlash(dir)
}

// Expand replaces a leading ~ with the home directory.
func (m *Map) Expand(p string) string {
	if p == "~" || strings.HasPrefix(p, "~/") {
		return m.Home + p[1:]
	}
	return filepath.ToSlash(p)
}

// Short returns a path as a person would name it: from the project's root or from ~.
func (m *Map) Short(p string) string {
	switch {
	case p == m.Root && p != m.Home:
		return "."
	case paths.Under(p, m.Root) && !m.TooWide(m.Root):
		return p[len(m.Root)+1:]
	}
	return m.Tilde(p)
}

// Zone returns the kind of place that a resolved path is.
func (m *Map) Zone(p string) Zone {
	switch {
	case deepest(Fold(p), m.guarded) != "":
		return Guarded
	case deepest(p, m.roots) != "":
		return Project
	case isStream(p):
		return Stream
	}
	if zone := m.agentZone(p); zone != Elsewhere {
		return zone
	}
	temp := deepest(p, m.temps)
	switch {
	case deepest(p, m.toolchains) != "", isApplication(p):
		return Toolchain
	case paths.Under(p, "/proc"), paths.Under(p, "/dev/fd"):
		return Process
	case temp != "" && (!paths.Under(p, m.Home) || !paths.Under(m.Home, temp)):
		return Temp
	}
	return Elsewhere
}

// isApplication reports whether p lies in a bundle that is installed on a Mac. The folders beside those can hold users' data.
func isApplication(p string) bool {
	rest, found := strings.CutPrefix(p, "/Applications/")
	bundle, _, _ := strings.Cut(rest, "/")
	return found && strings.HasSuffix(bundle, ".app")
}

func isStream(p string) bool {
	name, found := strings.CutPrefix(p, "/dev/")
	return found && slices.Contains([]string{"null", "zero", "random", "urandom", "stdin", "stdout", "stderr", "fd/0", "fd/1", "fd/2", "fd/63"}, name)
}

// IsInput reports whether p is the standard input. Writing there reopens whichever file it came from.
func IsInput(p string) bool { return p == "/dev/stdin" || p == "/dev/fd/0" }

// InProject returns a path relative to the worktree or added directory that holds it.
func (m *Map) InProject(p string) (rel string, ok bool) {
	root := deepest(p, m.roots)
	if root == "" {
		return "", false
	}
	rel = paths.Rel(p, root)
	for _, dir := range m.worktreeDirs {
		if below, found := strings.CutPrefix(rel, dir); found {
			_, below, _ = strings.Cut(below, "/")
			rel = path.Clean(below)
		}
	}
	return rel, true
}

// Guards reports whether tyba's own files are below dir.
func (m *Map) Guards(dir string) bool { return holdsAny(Fold(dir), m.guarded) }

// Neighbourhood returns the directory that a grant for p should name: its repository, else the directory that holds it.
func (m *Map) Neighbourhood(p string) string {
	dir := p
	if !m.View().IsDir(p) {
		dir = Clean(filepath.Dir(p))
	}
	for _, candidate := range []string{filepath.ToSlash(m.Repository(dir).Root), dir} {
		if !m.TooWide(candidate) && !m.HoldsSecrets(candidate) {
			return candidate
		}
	}
	return p
}

// Tilde returns a path with ~ for the home directory.
func (m *Map) Tilde(p string) string {
	if paths.Under(p, m.Home) && m.Home != "/" {
		return "~" + p[len(m.Home):]
	}
	return p
}

// Vital reports whether a directory holds a place that must not go with it:
// the project, the home or temp directory, or tyba's files.
func (m *Map) Vital(dir string) bool {
	return m.TooWide(dir) || holdsAny(dir, m.roots) || holdsAny(dir, m.temps) || m.Guards(dir)
}

// OwnRepo reports whether git, run in dir, would use the project's repository, one of its submodules or none.
func (m *Map) OwnRepo(dir string) bool {
	found := m.Repository(dir).CommonDir
	return found == "" || slices.ContainsFunc(m.repos, func(repo string) bool {
		return repo != "" && paths.Under(filepath.ToSlash(found), filepath.ToSlash(repo))
	})
}

// Roots returns the project's directories, with the worktrees that its repository has now.
func (m *Map) Roots() []string {
	roots := slices.Clone(m.roots)
	for _, tree := range (project.Project{CommonDir: m.repos[0]}).Worktrees() {
		if tree = filepath.ToSlash(tree); !m.TooWide(tree) && !slices.Contains(roots, tree) {
			roots = append(roots, tree)
		}
	}
	return roots
}

// LateWorktree returns the worktree around p, if it is one that the repository gained after the map was drawn.
func (m *Map) LateWorktree(p string) string {
	tree := m.Repository(p)
	if tree.CommonDir == "" || tree.CommonDir != m.repos[0] || !slices.Contains(tree.Worktrees(), tree.Root) {
		return ""
	}
	// A link outside that leads into a worktree is not in it.
	if root := filepath.ToSlash(tree.Root); !m.TooWide(root) && paths.Under(p, root) {
		return root
	}
	return ""
}

// IsAbs reports whether p is absolute for a POSIX shell or for this system.
func IsAbs(p string) bool { return strings.HasPrefix(p, "/") || filepath.IsAbs(p) }

// Clean is [path.Clean] that keeps a Windows volume whole.
func Clean(p string) string { return filepath.ToSlash(filepath.Clean(p)) }

// Join makes p absolute without cleaning it, since ".." after a link is not the link's parent.
func Join(dir, p string) string {
	p = filepath.ToSlash(p)
	if IsAbs(p) {
		return p
	}
	return dir + "/" + p
}

func deepest(p string, dirs []string) (found string) {
	for _, dir := range dirs {
		if len(dir) > len(found) && paths.Under(p, dir) {
			found = dir
		}
	}
	return found
}

func holdsAny(dir string, places []string) bool {
	return slices.ContainsFunc(places, func(p string) bool { return paths.Under(p, dir) })
}
