package program

import (
	"cmp"
	"slices"
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// nixFlags change how a build is shown or scheduled, and not what is built or whom nix trusts.
const nixFlags spec = `-Lv -j= -o> --print-build-logs --verbose --quiet --show-trace --json --raw --no-link --no-build --dry-run --print-out-paths
	--out-link> --keep-going --max-jobs= --cores= --offline --impure --all-systems --system= --no-write-lock-file --no-update-lock-file
	--no-warn-dirty --no-eval-cache --rebuild --refresh --log-format= --extra-experimental-features= --experimental-features=
	--ignore-environment --apply! --expr! `

// nix is understood where it works on the project's own flake, or with packages of nixpkgs.
func nix() rule {
	return verbs(nixFlags, table{
		"build eval log path-info why-depends": nixOwnFlake,
		"fmt":                                  tool(nixFlags),
		"flake": verbs(nixFlags, table{
			"check show metadata info": named("nix flake", nixOwnFlake), "lock update": alone(effect.Dependencies, nixFlags+`--override-input! --flake!`), "*": opaque,
		}),
		"develop shell": nixShell,
		"run":           nixRun,
		"search":        unless(`()nixpkgs`+operands, opaque),
		"profile registry store upgrade-nix config": unless(`(list|show|info)`, always(effect.Machine)),
		"copy": always(effect.Publish),
		"*":    opaque,
	})
}

func nixOwnFlake(c *call) {
	a := c.strict(nixFlags + `--apply; --expr;`)
	for _, expression := range a.values("--apply --expr") {
		c.inline(c.name, expression, nil)
	}
	c.installables(a.operands)
	c.grantableByName(effect.RunProject)
}

// installables records where the things come from that nix is to build.
func (c *call) installables(names []string) {
	for _, name := range names {
		flake, attribute, _ := strings.Cut(name, "#")
		switch {
		case flake == "nixpkgs" && isName(attribute):
			c.runsPackage("nix shell", "nixpkgs#"+attribute)
		case flake != "." || hole.In(attribute):
			c.does(effect.Arbitrary)
		}
	}
}

// nixShell runs the command after -c, or else whatever it is sent.
func nixShell(c *call) {
	at := slices.IndexFunc(c.args, func(arg string) bool { return among(arg, "-c --command") })
	if at < 0 || at == len(c.args)-1 {
		opaque(c)
		return
	}
	command := c.args[at+1:]
	c.args = c.args[:at]
	a := c.strict(nixFlags)
	c.installables(a.operands)
	if c.name == "nix develop" || len(a.operands) == 0 || slices.ContainsFunc(a.operands, func(name string) bool { return strings.HasPrefix(name, ".") }) {
		c.grantableByName(effect.RunProject)
	}
	c.Exec(command)
}

func nixRun(c *call) {
	a := c.strict(nixFlags)
	target := cmp.Or(a.operand(0), ".")
	c.installables([]string{target})
	if flake, attribute, _ := strings.Cut(target, "#"); flake == "nixpkgs" {
		c.Exec(append([]string{attribute}, a.from(1)...))
	} else if harm := harmOfTask(attribute); harm != 0 {
		c.does(harm)
	} else {
		c.task(target, a.from(1))
	}
}

// oldNixShell runs a command line in the project's shell.nix, or with packages of nixpkgs.
func oldNixShell(c *call) {
	a := c.strict(`-pQ -E! --packages --pure --quiet --run= --command!`)
	if !a.has("--run") {
		opaque(c)
		return
	}
	for _, operand := range a.operands {
		if a.has("-p --packages") {
			c.runsPackage("nix shell", "nixpkgs#"+operand)
		} else {
			c.touch(effect.Execute, effect.File, operand)
		}
	}
	c.launch(func() { c.Script(a.value("--run"), nil) })
}

// devboxRun runs one of the project's scripts, or any command among its tools.
func devboxRun(c *call) {
	words := c.strict(`STOP -q --quiet --pure`).operands
	isProgram := func(word string) bool {
		return word != "test" && (c.programs[Name(word)] != nil || c.View().LookPath(c.Dir, word) != "")
	}
	if len(words) > 0 && isWord(words[0]) && !isProgram(words[0]) {
		c.spliced(words[1:])
		c.chainedTasks(words)
		return
	}
	c.launch(func() { c.Script(strings.Join(words, " "), nil) })
}
