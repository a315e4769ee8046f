package jail

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tyba/internal/paths"
)

// toolchains are the usual places of compilers and their version managers, without the credentials that some keep nearby.
const toolchains = `~/sdk ~/go/bin ~/.config/go/env ~/.goenv ~/.gvm
	~/.rustup ~/.cargo/bin ~/.cargo/config.toml ~/.cargo/env
	~/.nvm ~/.volta ~/.fnm ~/.nodenv ~/.local/share/fnm ~/.local/share/pnpm ~/.bun/bin ~/.bun/install/global ~/.deno/bin
	~/.cache/ms-playwright ~/.cache/puppeteer ~/.cache/Cypress ~/.cache/node/corepack
	~/.pyenv ~/.local/lib ~/.local/share/uv/python ~/.local/share/uv/tools ~/.local/share/pipx ~/.local/pipx
	~/.cache/pypoetry/virtualenvs ~/.local/share/virtualenvs
	~/.rbenv ~/.rvm ~/.rubies ~/.gem/ruby ~/.local/share/gem/ruby
	~/.sdkman ~/.jdks ~/.gradle/jdks ~/.dotnet ~/.ghcup ~/.opam ~/.mix ~/.swiftly ~/.juliaup
	~/.asdf ~/.tool-versions ~/.local/share/mise ~/.config/mise ~/.local/state/mise/trusted-configs`

// toolchainVariables name further installations, and the certificates that reaching an API may take.
const toolchainVariables = `GOROOT JAVA_HOME VIRTUAL_ENV CONDA_PREFIX NVM_DIR PYENV_ROOT RBENV_ROOT VOLTA_HOME PNPM_HOME
	DOTNET_ROOT ANDROID_HOME ASDF_DATA_DIR MISE_DATA_DIR TERMINFO
	SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO CODEX_CA_CERTIFICATE
	AWS_CA_BUNDLE NIX_SSL_CERT_FILE FNM_DIR SDKMAN_DIR GEM_HOME CUDA_HOME LOCALE_ARCHIVE`

// caches are by the tool that fills them. None is on PATH, and npx's own directory, whose programs run unchecked, is left out.
var caches = [...]struct{ tool, paths string }{
	{"go", "~/.cache/go-build ~/go/pkg/mod ~/go/pkg/sumdb"},
	{"golangci-lint", "~/.cache/golangci-lint"},
	{"cargo", "~/.cargo/registry ~/.cargo/git"},
	{"npm", "~/.npm/_cacache"},
	{"pnpm", "~/.local/share/pnpm/store ~/.cache/pnpm"},
	{"yarn", "~/.cache/yarn ~/.yarn/berry/cache"},
	{"bun", "~/.bun/install/cache"},
	{"deno", "~/.cache/deno"},
	{"pip", "~/.cache/pip"},
	{"uv", "~/.cache/uv"},
	{"poetry", "~/.cache/pypoetry/cache ~/.cache/pypoetry/artifacts"},
	{"mvn", "~/.m2/repository"},
	{"gradle", "~/.gradle/caches ~/.gradle/wrapper"},
	{"sbt", "~/.ivy2/cache ~/.cache/coursier"},
	{"dotnet", "~/.nuget/packages"},
	{"composer", "~/.cache/composer"},
	{"ccache", "~/.cache/ccache"},
	{"zig", "~/.cache/zig"},
}

// moves are the variables that put a usual place elsewhere, the most particular first.
var moves = [...]struct{ usual, variable string }{
	{"~/.cache/go-build", "GOCACHE"},
	{"~/go/pkg/mod", "GOMODCACHE"},
	{"~/go", "GOPATH"},
	{"~/.cargo", "CARGO_HOME"},
	{"~/.rustup", "RUSTUP_HOME"},
	{"~/.npm", "npm_config_cache"},
	{"~/.gradle", "GRADLE_USER_HOME"},
	{"~/.cache/pip", "PIP_CACHE_DIR"},
	{"~/.cache/uv", "UV_CACHE_DIR"},
	{"~/.cache", "XDG_CACHE_HOME"},
	{"~/.config", "XDG_CONFIG_HOME"},
	{"~/.local/share", "XDG_DATA_HOME"},
	{"~/.local/state", "XDG_STATE_HOME"},
}

// place returns where this user has a usual place.
func (p *plan) place(usual string) string {
	for _, move := range moves {
		dir, _, _ := strings.Cut(p.launch.Getenv(move.variable), ":")
		if filepath.IsAbs(dir) && paths.Under(usual, move.usual) {
			return dir + strings.TrimPrefix(usual, move.usual)
		}
	}
	return p.expand(usual)
}

func (p *plan) searchPath() []string {
	return slices.DeleteFunc(filepath.SplitList(p.launch.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
}

func (p *plan) addCaches() {
	for _, cache := range caches {
		installed := slices.ContainsFunc(p.searchPath(), func(dir string) bool { return exists(filepath.Join(dir, cache.tool)) })
		for usual := range strings.FieldsSeq(cache.paths) {
			path := p.place(usual)
			// The user's config, or the project, may have decided about it.
			if end := resolved(path); p.exposes(end) || p.userReads(end) || p.planted(path) || p.tooWide(end) {
				continue
			}
			if installed {
				_ = os.MkdirAll(path, 0o755) // without it, the jail's cache goes with the jail
			}
			if isDir(path) {
				p.reveal(path, writable)
			}
		}
	}
}

func (p *plan) userReads(path string) bool {
	return slices.ContainsFunc(p.Read, func(given string) bool { return paths.Under(path, resolved(p.expand(given))) })
}

func (p *plan) addToolchains() {
	for usual := range strings.FieldsSeq(toolchains) {
		p.show(p.place(usual))
	}
	for name := range strings.FieldsSeq(toolchainVariables) {
		p.show(p.launch.Getenv(name))
	}
	for _, dir := range p.searchPath() {
		if end := resolved(dir); p.planted(dir) || p.exposes(end) || end == "/usr/bin" || end == "/usr/sbin" {
			continue
		}
		p.show(dir)
		p.showInstallation(resolved(dir))
		found, _ := os.ReadDir(dir) // PATH often names what is not there
		for _, entry := range found {
			if entry.Type() == os.ModeSymlink {
				p.showProgram(filepath.Join(dir, entry.Name()))
			}
		}
	}
}

// showProgram shows a program with what it was installed with.
func (p *plan) showProgram(path string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 || p.planted(path) {
		return
	}
	if dir := npmPackage(resolved(path)); dir != "" {
		p.show(dir)
	} else {
		p.showInstallation(filepath.Dir(resolved(path)))
	}
	p.show(path)
}

// npmPackage returns the outermost package, or scope of packages, that a file is part of, or "".
func npmPackage(file string) string {
	const modules = "/node_modules/"
	before, after, found := strings.Cut(file, modules)
	if !found {
		return ""
	}
	name, _, _ := strings.Cut(after, "/")
	return before + modules + name
}

// showInstallation shows what belongs with a bin directory. Its parent may just as well be another project, or ~/.local.
func (p *plan) showInstallation(bin string) {
	prefix := filepath.Dir(bin)
	if filepath.Base(bin) != "bin" || p.tooWide(prefix) {
		return
	}
	// These mark a virtual environment, conda, Go, a JDK and Codex.
	for _, mark := range []string{"pyvenv.cfg", "conda-meta", "pkg/tool", "lib/jvm.cfg", "codex-package.json"} {
		if exists(filepath.Join(prefix, mark)) {
			p.show(prefix)
		}
	}
	for _, part := range []string{"bin", "lib", "lib64", "libexec", "include"} {
		p.show(filepath.Join(prefix, part))
	}
}
