package program

import (
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

func ruby() table {
	return table{
		"ruby": rubyRuntime,
		"bundle bundler": verbs(``, table{
			"exec e":                                 named("bundle exec", launcher(``)),
			". install update add remove lock":       installer("bundle", `--git% --source% --system$`),
			"list show info outdated check platform": query("bundle", ``),
			"config":                                 always(effect.Policy),
			"console open":                           always(effect.Arbitrary),
		}),
		"gem": verbs(``, table{
			"list info search which contents env environment specification dependency outdated": query("gem", `--source%`),
			"build": tool(``), "push yank owner": always(effect.Publish), "signin": always(effect.Credentials), "*": always(effect.Machine),
		}),
		"rake":  given("release", effect.Publish, tasks(`-eEp! -C@ -f& -r! --execute! --execute-print! --execute-continue!`)),
		"rails": framework(),
		"rspec": tool(`-e= --example=`),
		"rubocop standardrb brakeman srb erb_lint cucumber reek steep yard puma rackup sidekiq": tool(``),
		"jekyll mdbook zola": emptying("-d -o --destination --dest-dir --output-dir", tool(``)),
		"cap kamal fastlane": always(effect.Publish),
	}
}

// framework is the command line of Rails, Laravel or Symfony.
func framework() rule {
	return verbs(`-q -n --no-interaction --env=`, table{
		"console c runner r dbconsole db tinker":                                              always(effect.Arbitrary),
		"credentials:show credentials:edit secrets:show env:decrypt key:generate config:show": always(effect.Credentials),
		"destroy d": always(effect.Destroy),
		"*":         func(c *call) { c.chainedTasks(c.args) },
	})
}

func rubyRuntime(c *call) {
	a := c.strict(`STOP -acnplwv -W? -e; -r= -I& -S^ -i? -C@`)
	// Even to check a file's syntax, ruby obeys the flags on its first line, and -r there loads code.
	hasFlags := func(file string) bool {
		line, _, _ := strings.Cut(c.View().Text(c.Path(file)), "\n")
		return hole.In(file) || hole.In(line) && c.exists(file) || strings.HasPrefix(line, "#!") && strings.Contains(strings.TrimSuffix(line, " -w"), " -")
	}
	if a.has("-c") && a.only("-c -w -W -v") && c.FilesUnchanged() && len(a.operands) > 0 && !hasFlags(a.operand(0)) {
		c.readOperands(arguments{operands: a.operands[:1]})
		return
	}
	for _, library := range a.values("-r") {
		a = a.withPrelude("require '" + library + "'")
	}
	c.interpret(a)
	if a.has("-i") {
		c.write(a.operands...)
	}
}
