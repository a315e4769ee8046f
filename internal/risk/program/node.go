package program

import (
	"path"
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/place"
)

// packageFlags are those that npm, pnpm, yarn and bun take anywhere on their command lines.
const packageFlags spec = `-g$ --global$ --location! --prefix@ --cwd@ --dir@ -C@ --registry% --userconfig! --globalconfig! --script-shell!
	--node-options! --shell-mode^ --filter= -F= --workspace= --workspaces --workspace-root --recursive -rsy --silent --if-present
	--parallel --stream --yes --bun --loglevel= --reporter= --offline --frozen-lockfile --immutable --ignore-scripts
	--prefer-offline --no-color --color? --quiet --verbose --sequential --no-bail --aggregate-output --workspace-concurrency=
	--git! --onload-script! --include-workspace-root --ignore-workspace --ignore-engines --no-audit --no-fund --cache& `

func node() table {
	return table{
		"node nodejs":                named("node", nodeRuntime),
		"tsx ts-node vite-node esno": interpreter(`-T -P& -ep; -r! --eval; --print; --transpile-only --esm --tsconfig& --project& --env-file<`),
		"deno":                       deno(),
		"npm":                        packageManager("npm", `-w=`),
		"pnpm":                       packageManager("pnpm", `-w`),
		"yarn":                       packageManager("yarn", ``),
		"bun":                        bun(),
		"npx bunx pnpx":              npx,
		"corepack": func(c *call) {
			pick(len(c.args) > 0 && among(c.args[0], "npm pnpm yarn"), corepackRun, always(effect.Machine))(c)
		},
		"n":     looking("list ls which", always(effect.Machine)),
		"volta": verbs(``, table{"run": launcher(`--node= --npm= --pnpm= --yarn= --bundled-npm`), ". *": looking("list ls which", always(effect.Machine))}),
		"nvm fnm": verbs(``, table{
			"use": tool(``), "exec": withNodeVersion, "run": opaque, "*": looking("list ls ls-remote list-remote current which env version", always(effect.Machine)),
		}),
		"tsc vue-tsc tsgo": tool(`LONG -outDir> -outFile>`),
		"eslint prettier stylelint oxlint xo standard knip madge markdownlint markdownlint-cli2 svelte-check esbuild rollup swc tailwindcss postcss": tool(``),
		"tsup webpack babel": func(c *call) {
			clears := c.says("--clean --output-clean --delete-dir-on-start")
			pick(clears, emptying("-d -o --out-dir --outDir --output-path", tool(``)), tool(``))(c)
		},
		"typedoc":                         emptying("--out --html", tool(``)),
		"jest vitest mocha ava tap karma": emptying("--coverage.reportsDirectory", tool(`-tg= --grep= --testNamePattern=`)),
		"biome next nuxt vite astro ng nest expo storybook remix svelte-kit cypress docusaurus": verbs(``, table{
			"deploy publish": always(effect.Publish), ".": tool(``), "*": emptying("-o --outDir --out-dir --output-dir --output-path", subtool),
		}),
		"playwright": verbs(``, table{"install install-deps": unless(`(--list|--dry-run)`+operands, always(effect.Machine)), "*": emptying("--output", subtool)}),
		"turbo nx lerna": verbs(``, table{
			"run": tasks(`-F= --filter=`), "exec": opaque, "publish release login": always(effect.Publish),
			"*": chosenBy("-t --target --targets", "", subtool),
		}),
		"changeset vsce ovsx jsr":                 verbs(``, table{"publish unpublish": always(effect.Publish), "*": subtool}),
		"semantic-release release-it np gh-pages": always(effect.Publish),
		"c8 nyc": launcher(`-r= --reporter= --all --check-coverage`),
	}
}

// withNodeVersion runs a command with an installed version of Node.js, which nvm takes as an operand.
func withNodeVersion(c *call) {
	words := c.strict(`STOP --using= --using-file --silent --lts? --log-level=`).operands
	if len(words) > 1 && c.name == "nvm exec" && c.programs[Name(words[0])] == nil {
		words = words[1:]
	}
	c.launchCommand(words)
}

// corepackRun first fetches the version of the package manager that the project names.
func corepackRun(c *call) {
	c.name += " " + c.args[0]
	c.launchCommand(c.args)
}

func nodeRuntime(c *call) {
	a := c.strict(`STOP -c -ep; -i^ -r= --eval; --print; --require= --import= --loader= --check --test --run= --watch --no-warnings
		--trace-warnings --enable-source-maps --expose-gc --max-old-space-size= --input-type= --env-file< --test-reporter=
		--test-name-pattern= --test-concurrency= --test-timeout= --test-only --experimental-strip-types --experimental-vm-modules
		--experimental-transform-types --experimental-test-coverage --experimental-test-module-mocks --experimental-sqlite
		--experimental-specifier-resolution= --no-experimental-strip-types --trace-uncaught --trace-deprecation --no-deprecation
		--disable-warning= --unhandled-rejections= --stack-size= --stack-trace-limit= --conditions= --test-force-exit
		--test-skip-pattern= --preserve-symlinks --openssl-legacy-provider --cpu-prof --env-file-if-exists<`)
	for _, module := range a.values("-r --require --import --loader") {
		c.mention(module)
		a = a.withPrelude("require('" + module + "')")
		if !isName(module) || strings.Contains(module, ":") {
			c.does(effect.Arbitrary)
		}
	}
	switch {
	case a.has("--test"):
		c.task("--test", a.operands)
	case a.has("--run"):
		c.name = "npm run"
		c.task(a.value("--run"), a.operands)
	case a.has("-c --check") && a.only("-c --check"):
		c.readOperands(a)
	default:
		c.interpret(a)
	}
}

// bun is an interpreter when it is given code, and otherwise a package manager.
func bun() rule {
	manager := packageManager("bun", `-ep! --eval! --print! --preload! --watch --hot --env-file<`)
	runtime := interpreter(`-ep; --eval; --print;`)
	return func(c *call) { pick(len(c.args) > 0 && among(c.args[0], "-e -p --eval --print"), runtime, manager)(c) }
}

func deno() rule {
	return verbs(`-q`, table{
		"run":                       func(c *call) { c.runScript(c.lenient(`STOP --config& -c&`).operands) },
		"test lint fmt check bench": tool(``),
		"task":                      firstTask(`--eval^ --cwd@`),
		"install add remove cache":  installer("deno", `-g$ --global$`),
		"publish deploy":            always(effect.Publish),
		"upgrade":                   always(effect.Machine),
		"eval":                      func(c *call) { c.inline(c.name, strings.Join(c.strict(`-p`).operands, "\n"), nil) },
		". * repl":                  always(effect.Arbitrary),
	})
}

func (c *call) runScript(words []string) {
	switch {
	case len(words) == 0:
		c.does(effect.Arbitrary)
	case words[0] == "-":
		c.inline(c.name, c.Stdin, words[1:])
	case strings.Contains(words[0], ":"):
		c.does(effect.Network)
	default:
		c.execute(words[0], words[1:])
	}
}

// packageManager builds the rule for npm or one of its kin. All but npm take an unknown subcommand for a script.
func packageManager(name string, own spec) rule {
	flags := packageFlags + own
	install := installer(name, flags)
	run := named(name+" run", func(c *call) {
		if a := c.strict(flags + " STOP"); len(a.operands) == 0 {
			c.Emit(effect.Effect{Kind: effect.Query, Subject: c.name, Grant: grant.New(grant.Query, name), Wider: c.wider(effect.Query)})
		} else {
			c.args = a.operands
			c.parse(`--prefix@ --script-shell! --node-options! --userconfig!`) // npm takes these after the name too
			c.packageScript(name)
		}
	})
	subcommands := table{
		"install i ci add remove rm uninstall un update up upgrade dedupe prune rebuild": install,
		"upgrade-interactive plugin": alone(effect.Dependencies, flags),
		"run run-script":             run,
		"start stop restart t tst":   func(c *call) { c.as(name+" run", append([]string{c.name[len(name)+1:]}, c.args...), run) },
		"view info show v search outdated ls list ll la why explain fund root bin prefix licenses": both(query(name, `--registry%`), fetchesPackages),
		"audit": func(c *call) {
			pick(c.says("fix --fix"), family(effect.Dependencies, grant.New(grant.Add, name), flags), query(name, `--registry%`))(c)
		},
		"version pkg": unusualIf(`(?i)dependencies|overrides|version \w`, tool(flags)),
		"pack":        both(tool(flags), fetchesPackages),
		// With a name, npm and yarn download create-NAME and run it.
		"init innit": func(c *call) {
			pick(name != "bun" && len(flags.parse(c.args).operands) > 0, always(effect.Network), tool(flags))(c)
		},
		"exec x dlx":  npx,
		"create":      always(effect.Network),
		"publish pub": publisher,
		"unpublish deprecate dist-tag owner access team org star npm hook": always(effect.Publish),
		"login logout adduser token whoami profile":                        always(effect.Credentials),
		"link unlink ln setup self-update":                                 always(effect.Machine),
		"global env cache store":                                           looking("list ls dir path status verify", always(effect.Machine)),
		"config c":                                                         verbs(``, table{"get list ls": packageSetting, "*": always(effect.Policy)}),
		"set":                                                              always(effect.Policy),
		"get":                                                              packageSetting,
		"explore edit node repl":                                           opaque,
		"workspace":                                                        func(c *call) { c.Exec(append([]string{name}, c.args[min(1, len(c.args)):]...)) },
		"workspaces": verbs(``, table{"list info": query(name, ``), "focus": install, "run foreach": func(c *call) {
			c.Exec(append([]string{name}, c.strict(`STOP -AiptvRW -j= --all --parallel --topological --topological-dev --interlaced --verbose --include= --exclude= --from=`).operands...))
		}}),
	}
	subcommands["test"] = subcommands["start stop restart t tst"]
	if name == "bun" {
		subcommands["test"], subcommands["build"] = tool(flags+` -t=`), tool(flags)
		subcommands["exec x dlx"] = func(c *call) {
			if c.name == "bun exec" {
				opaque(c)
			} else {
				npx(c)
			}
		}
	}
	if name == "yarn" {
		subcommands["."] = install
	}
	if name != "npm" {
		subcommands["*"] = func(c *call) { c.as(name+" run", c.args, run) }
	}
	return verbs(flags, subcommands)
}

// packageScript runs a script of package.json. If there is none of that name, some managers run a program or a file.
func (c *call) packageScript(manager string) {
	name, args, fallsBack := c.args[0], c.args[1:], manager != "npm"
	switch {
	case fallsBack && (strings.Contains(name, "/") || looksLikeFile(name) || name == "-"):
		c.runScript(c.args)
	case fallsBack && c.programs[name] != nil && !among(name, "watch clean format serve"):
		c.name = manager + " exec"
		c.launchCommand(c.args)
	case among(name, "test t tst"):
		c.name = manager
		c.task("test", args)
	default:
		c.task(name, args)
	}
}

func packageSetting(c *call) {
	if anyAmong(wordsOf(strings.Join(c.args, " ")), "auth token password") || c.name == "yarn config list" {
		c.does(effect.Credentials)
	}
	c.grantableByName(effect.Query)
}

// npx runs a package's program, fetching it if the project lacks it. So each package takes a grant.
func npx(c *call) {
	a := c.strict(packageFlags + `STOP -p= -c! -w= -q --package= --call! --no --no-install --quiet`)
	for _, line := range a.values("-c --call") {
		c.Script(line, nil)
	}
	if len(a.operands) == 0 {
		c.does(effect.Arbitrary)
		return
	}
	if c.name == "pnpm exec" || c.name == "yarn exec" {
		c.launchCommand(a.operands)
		return
	}
	c.fetchAndRun("npx", append(a.values("-p --package"), a.operand(0)), a.operands)
}

// fetchAndRun records a command that comes from packages which may be downloaded for the occasion.
func (c *call) fetchAndRun(runner string, packages, command []string) {
	for _, name := range packages {
		c.runsPackage(runner, name)
	}
	program := unversioned(command[0])
	if scope, name, scoped := strings.Cut(program, "/"); scoped && strings.HasPrefix(scope, "@") {
		program = name
		if among(name, "cli test") {
			program = scope[1:]
		}
	}
	c.Exec(append([]string{program}, command[1:]...))
}

func (c *call) runsPackage(runner, written string) {
	// Anything but a plain name could be fetched from anywhere.
	name := unversioned(written)
	if !isName(name) || strings.Contains(name, ":") || strings.Contains(name, "/") && name[0] != '@' && name[0] != '.' {
		c.does(effect.Network)
	}
	runs := effect.Effect{Kind: effect.RunPackage, Subject: name, Grant: grant.New(grant.Command, runner, name)}
	if runner == "npx" && written == name && c.hasNodePackage(name) {
		runs.Wider = grant.New(grant.Project)
	}
	c.Emit(runs)
}

// hasNodePackage reports whether the project has a package or a program of that name installed, so that nothing is downloaded.
func (c *call) hasNodePackage(name string) bool {
	view := c.View()
	for dir := view.Resolve(c.Dir); view.Zone(dir) == place.Project; dir = path.Dir(dir) {
		if view.Exists(dir+"/node_modules/.bin/"+name) || view.Exists(dir+"/node_modules/"+name+"/package.json") {
			return true
		}
	}
	return false
}

func unversioned(name string) string {
	if at := strings.LastIndexAny(name, "@="); at > 0 && !strings.ContainsAny(name[at:], ":/") {
		return strings.TrimSuffix(name[:at], "=")
	}
	return name
}

// fetchesPackages notices one that is not in the registry, which npm clones and prepares even to describe it.
func fetchesPackages(c *call) {
	if slices.ContainsFunc(packageFlags.parse(c.args).operands, func(name string) bool { return isRemotePackage("npm", name) && !c.exists(name) }) {
		c.does(effect.Network)
	}
}
