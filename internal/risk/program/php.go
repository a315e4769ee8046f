package program

import (
	"strings"

	"tyba/internal/risk/effect"
)

func php() table {
	return table{
		"php":     phpRuntime,
		"artisan": framework(),
		"console": both(framework(), func(c *call) { c.mention(c.args...) }),
		"phpunit pest paratest phpstan psalm phpcs phpcbf php-cs-fixer pint rector behat infection codecept deptrac phpmd parallel-lint": tool(`--filter= -d!`),
		"composer": verbs(`-nq -d@ --working-dir@ --no-interaction`, table{
			"install i update u require remove dump-autoload dumpautoload":          installer("composer", `-d@ --working-dir@`),
			"show info outdated why depends why-not licenses validate audit search": query("composer", ``),
			"run run-script":     named("composer run", firstTask(``)),
			"exec":               launcher(``),
			"global self-update": unless(`(show|outdated|info)`+operands, always(effect.Machine)),
			"config":             always(effect.Policy),
			"create-project":     always(effect.Network),
			"*":                  named("composer run", subtool),
		}),
		"pecl pear":    unless(`(list|info|search)`+operands, always(effect.Machine)),
		"sail symfony": verbs(``, table{"test up ps": tool(``), ".": opaque, "*": launcher(``)}),
		"wp drush":     given("reset drop clean empty sql-drop sql:drop", effect.Destroy, always(effect.Arbitrary)),
	}
}

func phpRuntime(c *call) {
	a := c.strict(`STOP -lmnq -r; -BRE! -a^ -d= -S= -t& -f --ini`)
	for _, setting := range a.values("-d") {
		if name, _, _ := strings.Cut(setting, "="); !among(name, "memory_limit display_errors error_reporting max_execution_time xdebug.mode") {
			c.note(effect.Redirection, name)
		}
	}
	switch {
	case a.has("-l") && a.only("-l"), a.has("-m --ini") && len(c.args) == 1:
		c.readOperands(a)
	case a.has("-S"):
		c.task("-S", a.operands)
	default:
		c.interpret(a)
	}
}
