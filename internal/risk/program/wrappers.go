package program

import (
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// wrappers run another command.
func wrappers() table {
	return table{
		"env":              env,
		"cross-env":        both(alone(effect.RunProject, `STOP`), env),
		"timeout gtimeout": wrapper(`-v -ks= --foreground --preserve-status --kill-after= --signal=`, 1),
		"nice":             wrapper(`NUM -n= --adjustment=`, 0),
		"ionice":           wrapper(`-t -cn=`, 0),
		"stdbuf":           wrapper(`-eio=`, 0),
		"time":             wrapper(`-lpv -f= -o>`, 0),
		"caffeinate":       wrapper(`-dimsu -t=`, 0),
		"chronic unbuffer": wrapper(``, 0),
		"nohup setsid":     both(wrapper(`-fw`, 0), func(c *call) { c.grantableByName(effect.RunProject) }),
		"xvfb-run":         launcher(`-a -ns= --auto-servernum --server-args=`),
		"busybox":          wrapper(``, 0),
		"xargs":            xargs,
		"rtk":              rtk,
		"watch":            watch,
		"direnv":           verbs(``, table{"allow permit grant": always(effect.Policy), "exec": direnvExec}),
		"nix":              nix(),
		"nix-collect-garbage nixos-rebuild darwin-rebuild home-manager": unless(`(generations|list-generations)`, always(effect.Machine)),
		"hyperfine":      hyperfine,
		"tmux":           tmux,
		"nix-shell":      oldNixShell,
		"devbox":         verbs(``, table{"run": devboxRun, "install": tool(``), ". *": opaque}),
		"valgrind":       valgrind,
		"dotenv env-cmd": opaque,
		`parallel flock script expect screen strace ltrace dtruss gdb lldb perf entr watchexec nodemon
			concurrently unshare bwrap firejail sandbox-exec taskset chrt fakeroot faketime rlwrap`: opaque,
	}
}

func env(c *call) {
	a := c.strict(`STOP -0i -u= -C@ -S! --unset= --chdir@ --ignore-environment --split-string!`)
	c.does(effect.Inspect)
	for _, name := range a.values("-u --unset") {
		if among(name, "PATH HOME TMPDIR") {
			c.Export(name, hole.Any)
		}
	}
	command := a.operands
	if a.has("-i --ignore-environment") || a.operand(0) == "-" {
		c.Export("HOME", "")
	}
	for ; len(command) > 0 && (strings.Contains(command[0], "=") || command[0] == "-"); command = command[1:] {
		name, value, _ := strings.Cut(command[0], "=")
		c.Export(name, value)
	}
	for _, line := range a.values("-S --split-string") {
		c.Script(line+" "+strings.Join(command, " "), nil)
	}
	if len(command) == 0 {
		c.grantable(effect.ShowEnv, grant.New(grant.Environment))
	}
	c.relays(c.Exec(command))
}

func xargs(c *call) {
	a := c.strict(`STOP -0rtx -dIJLnPs= -i? -a< --null --no-run-if-empty --verbose --max-args= --max-procs= --max-lines? --delimiter= --replace?`)
	c.does(effect.Inspect)
	command, items := a.operands, c.Stdin
	if len(command) == 0 {
		return
	}
	// Quotes and other delimiters would split the input differently.
	delimiter := a.value("-d --delimiter")
	if a.has("-a") || strings.ContainsAny(items, `"'\`) || delimiter != "" && delimiter != `\n` || !hole.Many(items) && strings.Contains(items, " ") && a.has("-0 --null -d --delimiter") {
		items = hole.Any
	}
	if a.has("-I -J -i --replace") {
		placeholder := a.value("-I -J -i --replace")
		if placeholder == "" {
			placeholder = "{}"
		}
		if hole.In(placeholder) {
			c.does(effect.UnknownValue)
		}
		c.forEach(strings.TrimSuffix(items, "\n")+"\n", placeholder, command)
		return
	}
	c.Stdin = hole.Any
	words := strings.Fields(items)
	if hole.Wild(items) {
		words = append(words, hole.Any)
	}
	c.Exec(slices.Concat(command, words))
	if a.has("-n -L -s --max-args --max-lines") && len(words) > 1 && !hole.Many(items) {
		c.Exec(slices.Concat(command, []string{hole.Any})) // any batch of them
	}
}

// rtk shortens the output of the command that it is given.
func rtk(c *call) {
	a := c.strict(`STOP -uv --ultra-compact --verbose`)
	c.does(effect.Inspect)
	switch verb := a.operand(0); verb {
	case "proxy":
		c.Exec(a.from(1))
	case "err", "test", "summary":
		c.Script(strings.Join(a.from(1), " "), nil)
	case "read", "smart", "json", "log":
		c.as("rtk "+verb, a.from(1), reader(`-n -lm= --level= --max-lines= --tail-lines= --line-numbers`))
	case "grep":
		c.as("rtk grep", append([]string{"-r"}, a.from(1)...), grep)
	case "init":
		c.does(effect.Policy)
	case "", "gain", "discover", "config", "lint", "format", "deps":
		c.args = a.operands
		unknownVerb(c)
	default:
		c.Exec(a.operands)
	}
}

func watch(c *call) {
	a := c.strict(`STOP -bcdegtx -n= --interval= --differences? --no-title --color`)
	c.does(effect.Inspect)
	if a.has("-x") {
		c.Exec(a.operands)
	} else {
		c.Script(strings.Join(a.operands, " "), nil)
	}
}

func direnvExec(c *call) {
	if len(c.args) < 2 {
		opaque(c)
		return
	}
	c.touch(effect.WorkIn, effect.File, c.args[0])
	c.launchCommand(c.args[1:])
}

func hyperfine(c *call) {
	a := c.strict(`-iN -mMnruw= -cps= --warmup= --runs= --min-runs= --max-runs= --command-name= --style= --time-unit= --ignore-failure
		--show-output --prepare= --setup= --cleanup= --export-json> --export-markdown> --export-csv>`)
	c.grantableByName(effect.RunProject)
	for _, line := range append(a.values("-c -p -s --prepare --setup --cleanup"), a.operands...) {
		c.Script(line, nil)
	}
}

// tmux can type into any of the user's terminals. A ";" starts another of its commands, and "#(" one of the shell's.
func tmux(c *call) {
	line := strings.Join(c.args, " ")
	if c.says("kill-server") {
		c.does(effect.Service)
	}
	if strings.ContainsAny(line, ";(") || hole.Wild(line) {
		opaque(c)
	} else {
		looking("ls list-sessions list-windows list-panes has-session capture-pane", opaque)(c)
	}
}
