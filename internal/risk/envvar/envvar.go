// Package envvar knows what the names of environment variables mean.
package envvar

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tyba/internal/risk/address"
	"tyba/internal/risk/hole"
)

// Names are listed as globs, separated by white space.
const (
	public = `HOME PWD OLDPWD USER LOGNAME USERNAME SHELL TERM TERM_PROGRAM COLORTERM LANG LANGUAGE LC_* TZ TMPDIR TMP
		TEMP HOSTNAME HOST OSTYPE MACHTYPE HOSTTYPE EDITOR VISUAL PAGER CI DISPLAY COLUMNS LINES SHLVL IFS XDG_* *PATH
		*_HOME *_DIR *_ROOT *_VERSION *_PREFIX GOROOT GOBIN GOOS GOARCH GOFLAGS GOCACHE GOMODCACHE VIRTUAL_ENV NODE_ENV
		RAILS_ENV CONDA_DEFAULT_ENV BASH_REMATCH BASH_SOURCE NO_COLOR`

	secret = `*TOKEN* *SECRET* *PASSWORD* *PASSWD* *PASSPHRASE* *CREDENTIAL* *API_KEY* *APIKEY* *_KEY *_KEY_ID KEY *_PASS
		*_PWD *_PAT *_AUTH *_DSN *COOKIE* DATABASE_URL *_DATABASE_URL REDIS_URL MONGO*_UR[IL] *CONNECTION_STRING`

	// cosmetic variables change how output looks or which mode a project runs in.
	cosmetic = `LANG LANGUAGE LC_* TZ TERM COLORTERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR* LS_COLORS GREP_COLOR*
		TIME_STYLE CI DEBUG VERBOSE LOG_LEVEL PORT RUST_BACKTRACE RUST_LOG CARGO_TERM_COLOR GOOS GOARCH GOARM CGO_ENABLED
		GOMAXPROCS GOTRACEBACK GODEBUG GOEXPERIMENT PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONIOENCODING
		PYTHONHASHSEED PYTHONUTF8 GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS GIT_MERGE_AUTOEDIT GIT_AUTHOR_* GIT_COMMITTER_*
		GIT_LFS_SKIP_SMUDGE GH_PROMPT_DISABLED GH_NO_UPDATE_NOTIFIER GH_FORCE_TTY DEBIAN_FRONTEND NODE_NO_WARNINGS`

	modes   = `NODE_ENV RAILS_ENV RACK_ENV APP_ENV MIX_ENV FLASK_ENV`
	viewers = `PAGER *_PAGER MANPAGER EDITOR VISUAL GIT_EDITOR GIT_SEQUENCE_EDITOR`

	// settled are steering variables with values that choose nothing new. A | stands for a slash.
	settled = `GOPROXY=off GOTOOLCHAIN=local GOTOOLCHAIN=auto GOWORK=off CC=gcc CC=clang CXX=g++ CXX=clang++ RUSTC_WRAPPER= GH_TOKEN=
		GITHUB_TOKEN= GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=|dev|null GIT_CONFIG_SYSTEM=|dev|null RUSTUP_TOOLCHAIN=stable
		RUSTUP_TOOLCHAIN=nightly CARGO_BUILD_JOBS=[1-9] BROWSER=none NO_PROXY=* no_proxy=*`
	// safeguards turn a check off, or a rehearsal into the real thing, whatever their value looks like.
	safeguards = `*VERIFY* *INSECURE* *UNSAFE* *UNAUTHORIZED* *ENVIRONMENT_CHECK *DRY_RUN DRYRUN FORCE CONFIRM* *_CONFIRM ALLOW_*`
	// hookSwitches are what the managers of git's hooks, and hooks that people write, take for "skip".
	hookSwitches = `HUSKY* LEFTHOOK* OVERCOMMIT* PRE_COMMIT* PREK* HK HK_* GRUMPHP* *HOOK* SKIP SKIP_* *_SKIP NO_VERIFY NO_LINT`
	flagLists    = `*FLAGS *_OPTS *_OPTIONS *_ARGS`

	// ambient variables act even without export: the shell obeys them, or a profile has exported them.
	ambient = `PATH path CDPATH cdpath FPATH fpath module_path IFS HOME PWD OLDPWD ENV BASH_ENV BASH_CMDS BASH_ALIASES
		BASH_XTRACEFD SHELLOPTS BASHOPTS GLOBIGNORE EXECIGNORE PS[0-4] PROMPT_COMMAND ZDOTDIR NULLCMD READNULLCMD HISTFILE
		commands functions aliases options argv TMPPREFIX POSIXLY_CORRECT LD_* DYLD_* PAGER GIT_PAGER MANPAGER EDITOR
		VISUAL GIT_EDITOR GIT_EXTERNAL_DIFF GIT_SSH* GIT_DIR GIT_WORK_TREE GIT_CONFIG* GIT_EXEC_PATH LESSOPEN NODE_OPTIONS
		PYTHONPATH GOFLAGS RIPGREP_CONFIG_PATH XDG_CONFIG_HOME galiases saliases nameddirs dirstack DIRSTACK TEXTDOMAIN*
		STTY ARGV0 BASH_* histchars`

	// counters are the shell's own integers. It evaluates what is assigned to one, commands in subscripts included.
	counters = `RANDOM SRANDOM SECONDS OPTIND HISTCMD HISTSIZE SAVEHIST LINENO SHLVL COLUMNS LINES MAILCHECK TMOUT FUNCNEST ERRNO
		KEYTIMEOUT LISTMAX LOGCHECK BASHPID PIPESTATUS ZLE_* TRY_BLOCK_* UID EUID GID EGID`

	// steering variables choose the code that a program runs or the place that it talks to.
	steering = `GIT_* GH_* GITLAB_*HOST GITLAB_URI GL_HOST GLAB_* TYBA_* SSH_* SUDO_* BASH_* LESS* XDG_* SHELL BROWSER CC CXX CPP LD AR AS
		MAKE MAKEFILES *FLAGS *_OPTS *_OPTIONS *OPT *_ARGS *_CMD *_COMMAND *_WRAPPER *_RUNNER *_LINKER *_PROXY *_proxy
		*ASKPASS *PRELOAD *_PLUGINS *_REGISTRY *INDEX_URL GOPROXY GOROOT GOENV GOTOOLCHAIN GOCACHEPROG GOBIN GOAUTH RUSTC
		RUSTDOC RUSTUP_* CARGO_HOME CARGO_BUILD_* CARGO_ALIAS_* NODE_PATH npm_config_* NPM_CONFIG_* YARN_* PNPM_* BUN_CONFIG*
		PYTHONHOME PYTHONSTARTUP PYTHONINSPECT PYTHONBREAKPOINT PYTHONWARNINGS PYTHONUSERBASE PYTEST_ADDOPTS PIP_* UV_*INDEX*
		UV_PYTHON PERL* RUBYLIB GEM_* BUNDLE_GEMFILE CLASSPATH JAVA_HOME PHPRC PHP_INI* DOCKER_HOST DOCKER_CONTEXT
		DOCKER_CONFIG COMPOSE_FILE KUBECONFIG CURL_HOME WGETRC GCONV_PATH AWKPATH AWKLIBPATH PGHOST* PGSERVICE* PSQLRC MYSQL_HOST`
)

// tameFlags matches a list of the flags of compilers, runtimes and test runners that name no code.
var tameFlags = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((-[Ogj][0-9sz]*|-[vqxk]+|-W[\w-]*|-[DA]([\w:-]+(=\w+)?)?|-Xm[sx]\w+|-Xss\w+|-(mod|buildvcs|count|tags|timeout|p|std|fsanitize)=[\w+,]+|` +
		`-race|-run|-short|-trimpath|--cfg|--max[-_]old[-_]space[-_]size=\d+|--experimental-(vm-modules|strip-types)|--(no|trace)-(warnings|deprecation)|` +
		`--enable-source-maps|--openssl-legacy-provider|\w[\w:]*)( +|$))*$`)
})

func among(name, globs string) bool {
	for glob := range strings.FieldsSeq(globs) {
		if glob[0] != '*' && !strings.HasPrefix(name, glob[:1]) {
			continue
		}
		if matched, _ := path.Match(glob, name); matched {
			return true
		}
	}
	return false
}

// Public reports whether a variable's value may be shown to anyone.
func Public(name string) bool { return name == "HOME" || among(name, public) && !Secret(name) }

// NamesPlace reports whether a variable holds a path, from which a script could build one outside the project.
func NamesPlace(name string) bool {
	return among(name, "HOME USERPROFILE OLDPWD *APPDATA XDG_* *PATH *_HOME *_DIR *_ROOT *_FILE *CONFIG")
}

// Secret reports whether a variable is named like a credential.
func Secret(name string) bool { return among(strings.ToUpper(name), secret) }

// Ambient reports whether assigning to a variable matters even where the command does not export it.
func Ambient(name string) bool { return among(name, ambient) || among(name, counters) }

// FindsPrograms reports whether a variable's value is only the directories that programs come from.
func FindsPrograms(name string) bool { return among(name, "PATH JAVA_HOME GOROOT") }

// SkipsHooks reports whether setting a variable may keep git's hooks from doing their work.
func SkipsHooks(name string) bool {
	return among(name, hookSwitches) && !strings.Contains(name, "WEBHOOK")
}

// Routine reports whether a setting that tyba does not know shows no sign of dropping a check or aiming at a live system.
func Routine(name, value string) bool {
	const (
		destinations = `*HOST* *_SERVER *_ADDR* *ENDPOINT* *PROFILE *_CONTEXT *_ACCOUNT* *_PROJECT *_BUCKET *_CLUSTER *_STAGE *_WORKSPACE`
		live         = `prod prod[-_]* *[-_.]prod *[-_.]prod[-_.]* *production* *staging* live`
	)
	aimsAway := among(name, destinations) && !address.IsLocal(value) || among(path.Base(strings.ToLower(value)), live)
	return !aimsAway && !among(name, safeguards) && !SkipsHooks(name)
}

// An Influence is what setting a variable does to the programs that see it.
type Influence int

// The influences.
const (
	Harmless Influence = iota
	Unknown
	Steering
)

// Setting returns the influence of giving a variable this value.
func Setting(name, value string) Influence {
	switch {
	case among(name, counters):
		if hole.Numeric(value) {
			return Harmless
		}
		return Steering
	case among(name, viewers):
		if slices.Contains([]string{"", "cat", "true", ":"}, value) {
			return Harmless
		}
		return Steering
	case among(name, cosmetic) && !hole.Wild(value) && !strings.HasPrefix(value, "/") && !strings.Contains(value, ".."),
		among(name, modes) && slices.Contains([]string{"test", "testing", "dev", "development", "local"}, value),
		name == "NODE_OPTIONS" && hole.Numeric(strings.TrimPrefix(value, "--max-old-space-size=")):
		return Harmless
	case among(name+"="+strings.ReplaceAll(value, "/", "|"), settled) && !hole.In(value):
		return Harmless
	case among(name, "*SAN_OPTIONS") && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz_=01:,") == "" && !strings.Contains(value, "path"),
		name == "PYTHONPATH" && !hole.In(value), among(name, "XDG_CACHE_HOME XDG_STATE_HOME PIP_CACHE_DIR npm_config_cache NPM_CONFIG_CACHE"),
		among(name, flagLists) && !among(name, "BASH* SHELLOPTS GIT_* LD_* DYLD_* GREP_* TAR_*") && tameFlags().MatchString(value):
		return Unknown
	case Ambient(name), among(name, steering):
		return Steering
	case among(name, safeguards):
		return Unknown
	case hole.Numeric(value), value == "true", value == "false":
		return Harmless
	}
	return Unknown
}
