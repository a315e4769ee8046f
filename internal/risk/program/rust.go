package program

import (
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
)

func rust() table {
	const flags spec = `-qv -C@ -Z! --config! --manifest-path& --target-dir> --registry= --index% --git% --color= --offline --locked --frozen --quiet `
	cargo := verbs(flags, table{
		"build b check c test t bench clippy fmt doc fix package nextest expand llvm-cov tarpaulin insta deny audit machete miri new init": tool(flags),
		"run r": chosenBy("--bin", "", tool(flags)),
		"clean": emptying("--target-dir", tool(flags)),
		"add remove rm update fetch generate-lockfile": installer("cargo", flags),
		"vendor": cargoVendor,
		"make xtask": func(c *call) {
			if harm := harmOfTask(spec(``).parse(c.args).operand(0)); harm != 0 {
				c.does(harm)
			}
			tool(``)(c)
		},
		"tree metadata info search pkgid locate-project": query("cargo", flags),
		"publish":                    publisher,
		"yank owner release":         always(effect.Publish),
		"install uninstall binstall": looking("--list", always(effect.Machine)),
		"login logout":               always(effect.Credentials),
		"watch":                      opaque,
		"sqlx":                       migrations,
		"version":                    fact(`-v`),
	})
	return table{
		"cargo": func(c *call) {
			if len(c.args) > 0 && strings.HasPrefix(c.args[0], "+") && isName(c.args[0]) && !strings.Contains(c.args[0], "/") {
				c.args = c.args[1:]
			}
			cargo(c)
		},
		"rustc rustdoc": rustc,
		"rustfmt taplo": tool(``),
		"rustup":        verbs(``, table{"show which check": query("rustup", ``), "run": withToolchain, "*": unlessListing}),
	}
}

func rustc(c *call) {
	a := c.lenient(`-ACDLlW= -Z! -o> --out-dir> --edition= --codegen= --print= --explain= --target=`)
	for _, option := range a.values("-C --codegen") {
		if name, _, _ := strings.Cut(option, "="); !among(name, "opt-level debuginfo debug-assertions overflow-checks panic target-cpu target-feature lto codegen-units strip") {
			c.does(effect.Arbitrary)
		}
	}
	c.mention(a.operands...)
	c.grantableByName(effect.RunProject)
}

// cargoVendor removes from its directory whatever is no dependency.
func cargoVendor(c *call) {
	a := c.lenient(`-s& --sync& --manifest-path& --config! --no-delete`)
	if len(a.operands) > 0 && !a.has("--no-delete") {
		c.empty(a.operand(0))
	}
	c.mention(a.operands...)
	c.Emit(effect.Effect{Kind: effect.Dependencies, Subject: "cargo", Grant: grant.New(grant.Install, "cargo"), Member: grant.Parse(c.name)})
	c.workHere()
}

// withToolchain runs a command with one of rustup's installed toolchains.
func withToolchain(c *call) {
	a := c.strict(`STOP`)
	if len(a.operands) < 2 || strings.Contains(a.operand(0), "/") {
		opaque(c)
		return
	}
	c.launchCommand(a.from(1))
}
