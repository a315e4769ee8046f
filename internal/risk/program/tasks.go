package program

import (
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// taskRunners run what the project's files define, under names that the project chooses.
func taskRunners() table {
	miseRun := named("mise run", miseTasks)
	return table{
		"make gmake": named("make", makeTargets),
		"ninja":      ninja,
		"just":       given("--set", effect.Arbitrary, firstTask(`-l -d@ -f! -c! --justfile! --working-directory@ --command! --shell! --shell-arg! --chooser!`)),
		"task":       tasks(`-d@ -t! -g$ --dir@ --taskfile!`),
		"bd":         verbs(`--json`, table{"list ready blocked show search stats create update close reopen dep label comment comments": tool(``)}),
		"mage invoke inv poe gulp grunt run-s run-p npm-run-all": tasks(``),
		"mise rtx": verbs(`-qvy -C@ -E= --cd@ --quiet --yes --env=`, table{
			"run r":  miseRun,
			"exec x": named("mise exec", miseExec),
			"ls list current which where doctor outdated ls-remote latest registry search version bin-paths": query("mise", ``),
			"tasks task":          given("run r edit add", effect.Arbitrary, query("mise", ``)),
			"settings config cfg": miseSettings,
			"env e set":           func(c *call) { c.does(effect.ShowEnv) },
			"install i":           miseInstall,
			"use u upgrade up uninstall prune self-update implode": always(effect.Machine),
			"plugins plugin": unless(`(|ls|list|ls-remote)`, always(effect.Machine)),
			"trust":          always(effect.Policy),
			"watch en":       opaque,
			"*":              miseRun,
		}),
		"asdf": verbs(``, table{"current list which where": query("asdf", ``), "exec": launcher(``), "*": unlessListing}),
	}
}

// task records that the call runs one of the project's tasks, which is granted by its name.
func (c *call) task(name string, args []string) {
	c.name = strings.TrimSpace(c.name + " " + name)
	c.args = args
	c.noteCommand()
	c.judgeWords()
	harm := harmOfTask(name)
	if strings.Contains(name, "/") && harm != effect.Destroy {
		harm = HarmOfScript(name) // the path of a package to run
	}
	switch {
	case harm != 0 && !c.buildsForRelease(name):
		c.does(harm)
	case name != "" && !isName(strings.TrimLeft(name, "-")):
		c.does(effect.Arbitrary)
	default:
		c.grantableByName(effect.RunProject)
	}
	c.mention(args...)
}

// buildsForRelease tells the release build of a C, C++ or Elixir project from a task that publishes one.
func (c *call) buildsForRelease(task string) bool {
	runner := Name(c.Args[0])
	isNative := among(runner, "make gmake ninja") && slices.ContainsFunc([]string{"CMakeLists.txt", "configure", "meson.build", "build.ninja"}, c.exists)
	return task == "release" && (isNative || runner == "mix")
}

// spliced records arguments that a runner pastes into a shell command.
func (c *call) spliced(args []string) {
	for _, arg := range args {
		if strings.ContainsAny(arg, ";&`\n<>") || strings.Contains(arg, "$(") || strings.Contains(arg, "| ") || hole.Wild(arg) {
			c.does(effect.Arbitrary)
		}
	}
}

// tasks is a runner whose operands are all tasks, or variables for them.
func tasks(s spec) rule { return func(c *call) { c.eachTask(c.lenient(s)) } }

func (c *call) eachTask(a arguments) {
	names := a.operands
	if a.dashes >= 0 {
		names = names[:a.dashes]
		c.spliced(a.from(a.dashes))
		c.mention(a.from(a.dashes)...)
	}
	for _, name := range names {
		if variable, value, assigns := strings.Cut(name, "="); assigns {
			c.spliced([]string{value})
			c.Export(variable, value)
		}
	}
	flags := slices.DeleteFunc(slices.Clone(c.args), func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	ran := false
	for _, name := range names {
		if !strings.Contains(name, "=") && !hole.Numeric(name) {
			ran = true
			c.as(c.name, nil, func(c *call) {
				c.unusual = c.unusual || aimsAtLiveSystem(c.name+" "+name, flags)
				c.task(name, nil)
			})
		}
	}
	if !ran {
		c.task("", nil)
	}
}

// firstTask is a runner whose first operand is a task, and the others its arguments.
func firstTask(s spec) rule {
	s += " STOP"
	return func(c *call) {
		a := c.lenient(s)
		c.spliced(a.from(1))
		c.chainedTasks(a.operands)
	}
}

// chainedTasks runs the first word. Of the others, those that are named like a dangerous task count as one too.
func (c *call) chainedTasks(words []string) {
	if len(words) == 0 {
		c.task("", nil)
		return
	}
	for _, word := range words[1:] {
		if isWord(word) && harmOfWord(word) != 0 {
			c.as(c.name, nil, func(c *call) { c.task(word, nil) })
		}
	}
	c.task(words[0], words[1:])
}

func makeTargets(c *call) {
	a := c.lenient(`-jl? -oW= -C@ -f= -I& -E! --directory@ --file= --makefile= --eval! --jobs?`)
	for _, file := range a.values("-f --file --makefile") {
		c.Emit(effect.Effect{Kind: effect.Execute, Path: c.Path(strings.Replace(" "+file, " -", " /dev/stdin", 1)[1:])})
	}
	if slices.Contains(a.operands, "install") || slices.Contains(a.operands, "uninstall") {
		// With a configure script, these put files on the system. Elsewhere they tend to fetch dependencies.
		if c.exists("configure") || c.exists("CMakeCache.txt") {
			c.does(effect.Machine)
		}
	}
	c.eachTask(a)
}

func miseTasks(c *call) {
	words := c.lenient(`STOP -C@ -jo= -st! --cd@ --jobs= --output= --shell! --tool!`).operands
	for {
		end := slices.Index(words, ":::")
		if end < 0 {
			c.chainedTasks(words)
			return
		}
		c.as(c.name, nil, func(c *call) { c.chainedTasks(words[:end]) })
		words = words[end+1:]
	}
}

func miseExec(c *call) {
	a := c.strict(`-q -C@ -c! --cd@ --command! --quiet`)
	for _, line := range a.values("-c --command") {
		c.Script(line, nil)
	}
	if a.dashes < 0 {
		opaque(c)
		return
	}
	for _, name := range a.operands[:a.dashes] {
		c.runsPackage(c.name, name)
	}
	c.launchCommand(a.from(a.dashes))
}

// miseSettings sets one whenever it is given a value.
func miseSettings(c *call) {
	words := spec(``).parse(c.args).operands
	if len(words) > 0 && !among(words[0], "ls list get") && (len(words) > 1 || strings.Contains(words[0], "=") || among(words[0], "generate g")) {
		c.does(effect.Policy)
	}
	query("mise", ``)(c)
}

// miseInstall installs the project's tools, or else those that it is told to.
func miseInstall(c *call) {
	for _, name := range c.lenient(`-j= --jobs=`).operands {
		c.runsPackage("mise exec", name)
	}
	c.grantable(effect.Dependencies, grant.New(grant.Install, "mise"))
}

func ninja(c *call) {
	a := c.lenient(`-jkl= -C@ -f! -t=`)
	switch subtool := a.value("-t"); {
	case among(subtool, "targets commands deps query graph compdb rules list clean"):
		c.task("", nil)
	case a.has("-t"):
		c.does(effect.Arbitrary)
	default:
		// A generated build's own targets for putting files on the system.
		if slices.Contains(a.operands, "install") || slices.Contains(a.operands, "uninstall") {
			c.does(effect.Machine)
		}
		c.eachTask(a)
	}
}
