package environ

import (
	"slices"

	"tyba/internal/agent"
	"tyba/internal/agent/agents"
)

// reserved are tyba's own variables and those that turn hooks off.
const reserved = `TYBA_*`

// sensitive variables make a program load or run code of their choosing, or say where its settings are.
const sensitive = `
	LD_* DYLD_* _RLD* LDR_* LIBPATH SHLIB_PATH GCONV_PATH GLIBC_TUNABLES LOCPATH NLSPATH HOSTALIASES
	OPENSSL_CONF OPENSSL_ENGINES OPENSSL_MODULES GTK_MODULES GTK_PATH GIO_* QT_PLUGIN_PATH
	PATH PATHEXT COMSPEC PSMODULEPATH HOME SHELL XDG_*
	BASH_* BASHOPTS SHELLOPTS ENV ZDOTDIR FPATH IFS CDPATH GLOBIGNORE PROMPT_COMMAND PS0 PS4
	NODE_OPTIONS NODE_PATH NODE_REPL_* NODE_TLS_* NPM_CONFIG_* BUN_OPTIONS BUN_CONFIG_* BUN_INSPECT* BUN_BE_BUN ELECTRON_*
	PYTHONPATH PYTHONHOME PYTHONSTARTUP PYTHONINSPECT PYTHONUSERBASE PYTHONBREAKPOINT PYTHONWARNINGS PYTHONEXECUTABLE PYTHONPLATLIBDIR
	PERL5OPT PERL5LIB PERL5DB PERLLIB RUBYOPT RUBYLIB LUA_INIT* LUA_PATH* LUA_CPATH* PHPRC PHP_INI_SCAN_DIR R_PROFILE*
	JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS CLASSPATH DOTNET_STARTUP_HOOKS COR_* CORECLR_*
	RUSTC_WRAPPER RUSTC_WORKSPACE_WRAPPER GOFLAGS MAKEFLAGS MAKEFILES
	GIT_* SSH_ASKPASS* SUDO_ASKPASS EDITOR VISUAL *PAGER BROWSER LESSOPEN LESSCLOSE VIMINIT EXINIT
	RIPGREP_CONFIG_PATH GREP_OPTIONS TAR_OPTIONS`

// WhyReserved tells a person why a variable is [Reserved].
const WhyReserved = "it is tyba's own, or turns hooks off"

// Reserved reports whether nothing can pass the variable to an agent.
func Reserved(name string) bool {
	return listed(reserved, name) || slices.ContainsFunc(agents.All(), func(a agent.Agent) bool {
		globs, _ := a.Barred()
		return listed(globs, name)
	})
}

// Sensitive reports whether a repository's file can never pass the variable.
func Sensitive(name string) bool {
	return Reserved(name) || listed(sensitive, name) || slices.ContainsFunc(agents.All(), func(a agent.Agent) bool {
		_, globs := a.Barred()
		return listed(globs, name)
	})
}

// looksSecret keeps a family such as CARGO_* from bringing its CARGO_REGISTRY_TOKEN along.
func looksSecret(name string) bool {
	return listed(`*TOKEN* *SECRET* *PASSW* *PASSPHRASE* *_PASS *_PWD *KEY *KEY_* *_AUTH* *CREDENTIAL* *COOKIE* *_PAT *_BASIC_*`, name)
}
