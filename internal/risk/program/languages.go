package program

import (
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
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
		"rustup":        verbs(``, table{"show which check": query("rustup", ``), "run": opaque, "*": unlessListing}),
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

// unlessListing is a subcommand that changes the machine, except for its verb "list".
func unlessListing(c *call) {
	c.name += " " + c.args[0]
	if len(c.args) > 1 && c.args[1] == "list" {
		c.grantable(effect.Query, grant.New(grant.Command, c.name+" list"))
	} else {
		c.does(effect.Machine)
	}
}

func jvm() table {
	return table{
		"mvn mvnw mvnd":                       named("mvn", given("-Dexec.executable -Dexec.args -Dmaven.ext.class.path -DargLine -Djvm", effect.Arbitrary, tasks(`LONG -pl= -P= -T= -D= -rf= -f& -s& -projects= -file& -settings&`))),
		"gradle gradlew":                      named("gradle", tasks(`-DPx= -p@ -Ib! --tests= --exclude-task= --console= --args= --configuration= --dependency= --warning-mode= --project-dir@ --init-script! --scan$`)),
		"sbt sbtn":                            sbt,
		"mill ant lein":                       tasks(``),
		"java":                                java,
		"javac kotlinc ktlint scalafmt javap": tool(`LONG -d> -processor! -processorpath!`),
	}
}

// sbt takes a task and its arguments as one word.
func sbt(c *call) {
	a := c.lenient(`LONG`)
	for i, line := range a.operands {
		if task, _, _ := strings.Cut(line, " "); strings.HasSuffix(task, "testOnly") && !strings.ContainsAny(line, ";\n") && !hole.In(line) {
			a.operands[i] = task
		}
	}
	c.eachTask(a)
}

func java(c *call) {
	a := c.lenient(`LONG STOP -cp& -classpath& -class-path& -jar -p& -module-path&`)
	if strings.Contains(strings.Join(a.unknown, " "), "agent") || strings.Contains(strings.Join(a.unknown, " "), "-XX:On") {
		c.does(effect.Arbitrary)
	}
	if main := a.operand(0); a.has("-jar") || strings.HasSuffix(main, ".java") {
		c.execute(main, a.from(1))
	} else {
		c.task(main, a.from(1))
	}
}

func rubyAndPHP() table {
	framework := verbs(`-q -n --no-interaction --env=`, table{
		"console c runner r dbconsole db tinker":                                              always(effect.Arbitrary),
		"credentials:show credentials:edit secrets:show env:decrypt key:generate config:show": always(effect.Credentials),
		"destroy d": always(effect.Destroy),
		"*":         func(c *call) { c.chainedTasks(c.args) },
	})
	return table{
		"ruby": ruby,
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
		"rake":          given("release", effect.Publish, tasks(`-eEp! -C@ -f& -r! --execute! --execute-print! --execute-continue!`)),
		"rails artisan": framework,
		"console":       both(framework, func(c *call) { c.mention(c.args...) }),
		"rspec":         tool(`-e= --example=`),
		"rubocop standardrb brakeman srb erb_lint cucumber": tool(``),
		"jekyll mdbook zola": emptying("-d -o --destination --dest-dir --output-dir", tool(``)),
		"cap kamal fastlane": always(effect.Publish),
		"pod":                verbs(``, table{"install update": installer("pod", ``), "trunk": always(effect.Publish)}),
		"php":                php,
		"phpunit pest paratest phpstan psalm phpcs phpcbf php-cs-fixer pint rector behat": tool(`--filter= -d!`),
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
		"sail symfony": verbs(``, table{"test up ps": tool(``), ".": opaque, "*": launcher(``)}),
		"wp drush":     given("reset drop clean empty sql-drop sql:drop", effect.Destroy, always(effect.Arbitrary)),
	}
}

func php(c *call) {
	a := c.strict(`STOP -lmnq -rBRE! -a^ -d= -S= -t& -f`)
	for _, setting := range a.values("-d") {
		if name, _, _ := strings.Cut(setting, "="); !among(name, "memory_limit display_errors error_reporting max_execution_time xdebug.mode") {
			c.note(effect.Redirection, name)
		}
	}
	switch {
	case a.has("-l") && a.only("-l"), a.has("-m") && len(c.args) == 1:
		c.readOperands(a)
	case a.has("-S"):
		c.task("-S", a.operands)
	default:
		c.interpret(a)
	}
}

func otherLanguages() table {
	return table{
		"gcc g++ cc c++ clang clang++": compiler,
		"clang-format clang-tidy cppcheck shellcheck shfmt hadolint actionlint bats ctest swiftlint swiftformat stylua protoc typos vale ast-grep semgrep": tool(``),
		"cmake": given("--install install", effect.Machine, both(tool(`-ABDGjSTt= -CEP!`), (*call).judgeWords)),
		"hugo":  given("deploy", effect.Publish, hugo),
		"xcodebuild": given("-downloadPlatform -downloadAllPlatforms -runFirstLaunch -license", effect.Machine,
			given("-exportNotarizedApp -allowProvisioningUpdates -allowProvisioningDeviceRegistration", effect.Publish, tool(`LONG`))),
		"msbuild MSBuild": chosenBy("-t /t -target --target", "", tool(`LONG`)),
		"xcrun":           launcher(`LONG -sdk= -toolchain=`),
		"swift zig meson bazel bazelisk buck2 cabal stack dart flutter dotnet buf": verbs(``, table{
			"publish push upload deploy": always(effect.Publish),
			"nuget":                      unless(`(list source|locals [\w-]+ --list)`, always(effect.Publish)),
			"pub":                        unless(`(global list)`, given("publish", effect.Publish, given("global", effect.Machine, given("token login", effect.Credentials, tool(``))))),
			"install workload upgrade":   unless(`(list|search|history|--info|--version)`+operands, always(effect.Machine)),
			"tool":                       unless(`(list|search)`+operands+`(?: -g| --global| --local)?`, given("-g --global", effect.Machine, tool(``))),
			"user-secrets dev-certs registry package-registry": always(effect.Credentials),
			"exec repl ghci script fsi":                        opaque,
			"run":                                              both(runsLabel, given("--run_under", effect.Arbitrary, tool(``))),
			"ef":                                               migrations,
			"*":                                                given("--run_under", effect.Arbitrary, subtool),
		}),
		"mix": given("-e --eval cmd eval", effect.Arbitrary, firstTask(``)),
	}
}

func compiler(c *call) {
	tool(`LONG -o> -MF> -wrapper! -fplugin! -specs! -B! -Xclang!`)(c)
	for _, arg := range c.args {
		if strings.HasPrefix(arg, "-B") || strings.HasPrefix(arg, "@") {
			c.does(effect.Arbitrary)
		}
	}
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

func hugo(c *call) {
	pick(c.says("--cleanDestinationDir"), emptying("-d --destination", tool(``)), tool(``))(c)
}

func ruby(c *call) {
	a := c.strict(`STOP -acnplwv -W? -e! -r= -I& -S^ -i? -C@`)
	// Even to check a file's syntax, ruby obeys the flags on its first line, and -r there loads code.
	hasFlags := func(file string) bool {
		line := c.View().FirstLine(c.Path(file))
		return hole.In(file) || strings.HasPrefix(line, "#!") && strings.Contains(strings.TrimSuffix(line, " -w"), " -")
	}
	if a.has("-c") && a.only("-c -w -W -v") && c.FilesUnchanged() && len(a.operands) > 0 && !hasFlags(a.operand(0)) {
		c.readOperands(arguments{operands: a.operands[:1]})
		return
	}
	c.interpret(a)
}

// runsLabel goes by the name of a target such as Bazel's //ops:deploy.
func runsLabel(c *call) {
	c.judgeWords()
	label := spec(``).parse(c.args).operand(0)
	if harm := harmOfTask(label[strings.LastIndexAny(label, ":/")+1:]); harm != 0 && strings.ContainsAny(label, ":/") {
		c.note(harm, c.name+" "+label)
	}
}
