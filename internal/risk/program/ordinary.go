package program

import (
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/address"
	"tyba/internal/risk/effect"
)

// The functions here say which uses of programs are the ordinary work that the grant `project` allows.

// wider returns that grant if an effect of the call is ordinary work.
func (c *call) wider(kind effect.Kind) grant.Grant {
	program, _, _ := strings.Cut(c.name, " ")
	var ordinary bool
	switch kind {
	case effect.RunProject:
		ordinary = !aimsAtLiveSystem(c.name, c.args)
	case effect.Query:
		ordinary = c.toolchains[program] != nil || among(program, "nix jar sqlite3 simctl apt apt-cache dnf brew pacman dpkg")
	case effect.Container:
		ordinary = c.name == "docker compose build" || c.name == "docker build" && !slices.Contains(c.args, "-")
	case effect.UnknownProgram, effect.UnknownVerb:
		ordinary = c.isOwn && !c.changesDependencies() && !aimsAtLiveSystem(c.name, c.args)
	default:
	}
	if !ordinary || c.unusual {
		return grant.Grant{}
	}
	return grant.New(grant.Project)
}

// aimsAtLiveSystem goes by the words of a task or a script.
func aimsAtLiveSystem(command string, args []string) bool {
	const maxArgs = 32
	name, given := wordsOf(command), call{args: args[:min(len(args), maxArgs)]}
	isRemote := func(host string) bool { return strings.Contains(host, ".") && !address.IsLocal(host) }
	switch {
	case anyAmong(name, "test tests spec pytest rspec jest vitest lint check fmt format spotless"):
		return false
	case given.says("--deploy --publish --upload"), slices.ContainsFunc(given.valuesOf("--host --hostname --db-host --server --connection"), isRemote):
		return true
	case anyAmong(name, "build assemble bundle compile preview webpack vite cmake xcodebuild"):
		return false // where "production" is only a mode
	case anyAmong(name, "push apply upload deploy"), strings.Contains(command, "gh-pages"):
		return true
	}
	return namesLiveSystem(command) || slices.ContainsFunc(given.args, namesLiveSystem)
}

func namesLiveSystem(word string) bool {
	return anyAmong(wordsOf(strings.TrimPrefix(word, "-P")), "prod production staging") // as in Maven's -Pprod
}

// runsFile records that the call runs a file, which in the project is ordinary work unless its words or its origin say otherwise.
func (c *call) runsFile(e effect.Effect) {
	e.Kind = effect.Execute
	e.Unusual = aimsAtLiveSystem(c.name, c.args) || c.downloaded && c.Writes(c.View().Resolve(e.Path)) > 0
	c.Emit(e)
	c.workHere()
}

// unusualIf keeps a use of a tool out of ordinary work where a pattern matches its words. It still has its own grant.
func unusualIf(pattern string, r rule) rule {
	matcher := lazyRegexp(pattern)
	return func(c *call) {
		c.unusual = c.unusual || matcher().MatchString(c.name+" "+strings.Join(c.args, " "))
		r(c)
	}
}

// subtool is a subcommand of a project tool, granted by both names.
func subtool(c *call) {
	c.unusual = c.unusual || c.changesDependencies()
	c.task(c.args[0], c.args[1:])
}

// changesDependencies goes by the verbs that tools have for that.
func (c *call) changesDependencies() bool {
	return anyAmong(c.args[:min(len(c.args), 2)], "add install require update upgrade fetch remove uninstall add-dependency link")
}

// isProvided reports whether a program can only come from the environment that the project's files describe.
func (c *call) isProvided(word string) bool {
	const providers = "uv poetry pdm pipenv hatch rye pixi bundle bundler pnpm yarn bun composer mise devbox"
	return among(c.launcher, providers) && isName(word) && !strings.Contains(word, "/") && c.View().LookPath(c.Dir, word) == ""
}

// noteBuilt remembers the files that one of the project's builds is told to make.
func (c *call) noteBuilt() {
	for _, output := range c.valuesOf("-o") {
		file := c.View().Resolve(c.Path(output))
		c.built[file] = c.Writes(file)
	}
}

// widerForFile returns `project` for a program that such a build has made and nothing else has touched.
func (c *call) widerForFile(file string) grant.Grant {
	if writes, built := c.built[file]; built && writes == c.Writes(file) {
		return grant.New(grant.Project)
	}
	return grant.Grant{}
}
