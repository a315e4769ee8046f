package program

import (
	"maps"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
)

// unlessListing is a subcommand that changes the machine, except for its verb "list".
func unlessListing(c *call) {
	c.name += " " + c.args[0]
	if len(c.args) > 1 && c.args[1] == "list" {
		c.grantable(effect.Query, grant.New(grant.Command, c.name+" list"))
	} else {
		c.does(effect.Machine)
	}
}

func otherLanguages() table {
	return table{
		`shellcheck shfmt shellspec bats hadolint actionlint stylua luacheck busted protoc typos vale ast-grep semgrep
			nixfmt nixpkgs-fmt alejandra statix deadnix treefmt dprint pkl sqlfluff svgo rsvg-convert optipng pandoc latexmk typst`: tool(``),
		"hugo": given("deploy", effect.Publish, hugo),
		"zig meson bazel bazelisk buck2 cabal stack dune dart flutter buf": buildTool(nil),
		"mix": given("-e --eval cmd eval", effect.Arbitrary, unusualIf(`\.install|deps\.(update|unlock)|local\.`, firstTask(``))),
	}
}

// buildTool is a language's own tool, with the subcommands that such tools have in common and its own.
func buildTool(own table) rule {
	subcommands := merged(table{
		"publish push upload deploy": always(effect.Publish),
		"pub": unless(`(global list)`, given("publish", effect.Publish, given("global", effect.Machine,
			given("token login", effect.Credentials, unusualIf(` (add|remove|upgrade|downgrade)\b`, tool(``)))))),
		"install workload upgrade":  unless(`(list|search|history|--info|--version)`+operands, always(effect.Machine)),
		"registry package-registry": always(effect.Credentials),
		"exec repl ghci script":     opaque,
		"run":                       both(runsLabel, given("--run_under", effect.Arbitrary, tool(``))),
		"*":                         given("--run_under", effect.Arbitrary, subtool),
	})
	maps.Copy(subcommands, merged(own))
	return verbs(``, subcommands)
}

func hugo(c *call) {
	pick(c.says("--cleanDestinationDir"), emptying("-d --destination", tool(``)), tool(``))(c)
}

// runsLabel goes by the name of a target such as Bazel's //ops:deploy.
func runsLabel(c *call) {
	c.judgeWords()
	label := spec(``).parse(c.args).operand(0)
	if harm := harmOfTask(label[strings.LastIndexAny(label, ":/")+1:]); harm != 0 && strings.ContainsAny(label, ":/") {
		c.note(harm, c.name+" "+label)
	}
}
