package program

import (
	"slices"
	"strings"

	"tyba/internal/risk/address"
	"tyba/internal/risk/effect"
)

const pipFlags spec = `-rc< -e& -t> -if% --requirement< --constraint< --editable& --target> --prefix> --root> --index-url% --extra-index-url%
	--index% --default-index% --find-links% --proxy% --user$ --system$ --break-system-packages$ --python= --group= --extra= --with= `

func python() table {
	pip := func(manager string) rule {
		return verbs(`-qv --quiet --no-cache-dir --disable-pip-version-check`, table{
			"install uninstall sync download wheel compile": installer(manager, pipFlags),
			"list show freeze":         installed(query(manager, `--index-url% -i%`)),
			"check index tree inspect": query(manager, `--index-url% -i%`),
			"config":                   always(effect.Policy),
			"cache":                    looking("dir info list", always(effect.Machine)),
		})
	}
	// project builds the rule for a tool that manages a project's environment.
	project := func(name string, own table) rule {
		return verbs(`-qv --quiet --no-cache --offline --directory@ --project@ -C@`, merged(own, table{
			"install sync lock add remove update uninstall": installer(name, pipFlags+`-EG= --git%`),
			"show tree list export check graph":             query(name, `-o> --output> --output-file>`),
			"init version test fmt format env":              tool(``),
			"build": func(c *call) {
				pick(c.says("--clear --clean"), emptying("-o --out-dir --output", tool(``)), tool(``))(c)
			},
			"venv":               both(tool(``), makesEnvironment),
			"publish upload":     always(effect.Publish),
			"config auth source": always(effect.Policy),
			"self cache":         looking("dir list version", always(effect.Machine)),
			"shell":              always(effect.Arbitrary),
		}))
	}
	runs := table{"run": launcher(``)}
	return table{
		"python pypy py": pythonRuntime,
		"pip":            pip("pip"),
		"uv": project("uv", table{
			"run": uvRun, "pip": pip("uv pip"),
			"tool":   verbs(``, table{"run": uvx, "list dir": query("uv", ``), "*": always(effect.Machine)}),
			"python": verbs(``, table{"list find dir": query("uv", ``), "pin": tool(`--global$`), "*": always(effect.Machine)}),
		}),
		"poetry": project("poetry", runs), "pdm": project("pdm", runs), "pipenv": project("pipenv", runs),
		"hatch": project("hatch", runs), "rye": project("rye", runs), "pixi": project("pixi", runs),
		"uvx":  uvx,
		"pipx": verbs(``, table{"run": uvx, "list": alone(effect.Query, ``), "*": always(effect.Machine)}),
		"conda mamba micromamba": verbs(``, table{
			"run": launcher(`-n= --name= --no-capture-output --live-stream`), "activate deactivate": tool(``),
			"env": looking("list export", always(effect.Machine)), "*": looking("list info search shell.bash shell.zsh", always(effect.Machine)),
		}),
		"pyenv rbenv nodenv": verbs(``, table{"version versions which": talker(``), "exec": launcher(``), "local shell": tool(``), "install": unless(`(-l|--list)`, always(effect.Machine)), "*": looking("init prefix root", always(effect.Machine))}),
		"twine flit":         verbs(``, table{"check build": tool(``), "*": always(effect.Publish)}),
		"pytest py.test":     named("pytest", emptying("--basetemp", tool(`-kmnrW= -po= --basetemp> --junitxml> --pdb^ --pdbcls! --pastebin% --tx!`))),
		"ruff":               named("ruff", tool(``)),
		"mypy pyright basedpyright ty pyrefly black isort flake8 pylint bandit pycodestyle pydocstyle pyflakes autopep8 yapf vulture codespell yamllint sphinx-build pip-compile pip-audit": tool(``),
		"virtualenv": both(tool(``), makesEnvironment),
		"tox nox": given("exec -x --override", effect.Arbitrary,
			chosenBy("-e -m -f --env", "TOXENV", chosenBy("-s -t --session --sessions --tags", "NOXSESSION", tool(`-es=`)))),
		"coverage": verbs(``, table{"run": both(tool(`STOP -m=`), coverageRun), "*": subtool}),
		"mkdocs":   verbs(``, table{"gh-deploy": always(effect.Publish), "*": emptying("-d --site-dir", subtool)}),
		"uvicorn gunicorn hypercorn streamlit celery": given("purge", effect.Destroy, tool(``)),
		"jupyter":                verbs(``, table{"nbconvert execute": tool(``), ". *": always(effect.Arbitrary)}),
		"setup.py":               verbs(``, table{"upload register": always(effect.Publish), "install": always(effect.Machine), "*": subtool}),
		"manage.py django-admin": django(),
		"flask":                  verbs(`--app= -A= --debug`, table{"shell": always(effect.Arbitrary), "db": migrations, "*": subtool}),
	}
}

// installed only reads while the pip of the machine lists its own packages. Through another program it could be the project's.
func installed(otherwise rule) rule {
	const flags spec = `-fv --files --verbose --format= --user --local --all --not-required --disable-pip-version-check`
	return func(c *call) {
		a := flags.parse(c.args)
		pick(Name(c.Args[0]) == "pip" && len(a.unknown) == 0 && !a.unsure, always(effect.Inspect), otherwise)(c)
	}
}

func pythonRuntime(c *call) {
	const flags spec = `STOP -bBdEIOPqsSuv -WX= -c; -i^ -m=`
	// What follows -m MODULE or -c CODE is not Python's.
	var rest []string
	if at := slices.IndexFunc(c.args, func(arg string) bool { return arg == "-m" || arg == "-c" }); at >= 0 && at+1 < len(c.args) && len(flags.parse(c.args[:at]).operands) == 0 {
		c.args, rest = c.args[:at+2], c.args[at+2:]
	}
	a := c.strict(flags)
	a.operands = append(a.operands, rest...)
	if a.has("-m") {
		c.pythonModule(a.value("-m"), a.operands)
	} else {
		c.interpret(a)
	}
}

func (c *call) pythonModule(module string, args []string) {
	c.name = "python -m"
	switch known := c.programs[strings.Replace(module, "django", "django-admin", 1)]; {
	case among(module, "timeit pdb code cProfile profile runpy trace asyncio IPython pickle sqlite3 idlelib"):
		c.does(effect.Arbitrary)
	case among(module, "http.server smtpd ftplib telnetlib webbrowser urllib.request"):
		c.note(effect.Network, "python -m "+module)
	case module == "json.tool":
		c.task(module, nil)
		c.as("python -m json.tool", args, converter(`--indent= --sort-keys --compact --no-ensure-ascii --json-lines --tab`))
	case known != nil && among(module, "pip pytest ruff mypy black isort flake8 pylint pyright tox nox coverage twine alembic flask django uv poetry pipx mkdocs uvicorn celery"):
		c.as(module, args, known)
	case module == "venv":
		c.task(module, args)
		makesEnvironment(c)
	default:
		c.unusual = !c.isOwnModule(module)
		c.task(module, args)
	}
}

// isOwnModule reports whether a module is the project's, or one of those that build and check any project.
func (c *call) isOwnModule(module string) bool {
	top, _, _ := strings.Cut(module, ".")
	return among(top, "unittest doctest compileall py_compile build sphinx pyflakes pycodestyle bandit site sysconfig platform ast tokenize dis") ||
		slices.ContainsFunc([]string{top, top + ".py", "src/" + top, "lib/" + top}, c.exists)
}

func coverageRun(c *call) {
	a := spec(`STOP --source= --rcfile= --omit= --include= --data-file=`).parse(c.args)
	if slices.Contains(a.unknown, "-m") {
		a.operands = append([]string{"-m"}, a.operands...)
	}
	c.Exec(append([]string{"python"}, a.operands...))
}

func uvRun(c *call) {
	a := c.strict(`STOP -mqsv -p= --python= --with= --extra= --group= --package= --directory@ --project@ --env-file< --all-extras --all-groups
		--all-packages --dev --no-dev --frozen --locked --no-sync --no-project --isolated --offline --active --quiet --module --script
		--no-cache --cache-dir> --only-group= --no-group= --no-extra= --only-dev --no-default-groups --no-editable --exact --no-progress
		--with-editable& --no-env-file --refresh --prerelease= --resolution= --color=`)
	for _, name := range a.values("--with") {
		c.runsPackage("uvx", name)
	}
	c.launch(func() { c.as(c.name, c.args, func(c *call) { c.uvTarget(a) }) })
}

func (c *call) uvTarget(a arguments) {
	switch first := a.operand(0); {
	case a.has("-m --module"):
		c.pythonModule(first, a.from(1))
	case first == "" || first == "-" || strings.HasSuffix(first, ".py") || address.IsURL(first) || a.has("-s --script"):
		c.runScript(a.operands)
	default:
		c.Exec(a.operands)
	}
}

func uvx(c *call) {
	a := c.strict(`STOP -q -p= --python= --from= --with= --spec= --quiet --isolated`)
	if len(a.operands) == 0 {
		c.does(effect.Arbitrary)
		return
	}
	c.fetchAndRun("uvx", append(a.values("--from --with --spec"), a.operand(0)), a.operands)
}

func django() rule {
	return verbs(`--settings=`, table{
		"flush reset_db reset_schema sqlflush drop_test_database": always(effect.Destroy),
		"shell shell_plus dbshell":                                always(effect.Arbitrary),
		"createsuperuser changepassword":                          always(effect.Credentials),
		"migrate":                                                 given("zero", effect.Destroy, tool(``)),
		"*":                                                       subtool,
	})
}

// makesEnvironment records that a directory is cleared for a virtual environment, if that is asked for.
func makesEnvironment(c *call) {
	a := spec(`-c -p= --python= --prompt= --clear`).parse(c.args)
	for _, dir := range a.operands {
		if a.has("-c --clear") && !c.exists(dir+"/pyvenv.cfg") {
			c.empty(dir)
		}
	}
}
