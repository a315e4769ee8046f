package program

import (
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
)

// The functions here say which uses of programs are the ordinary work that the grant `project` allows.

// wider returns that grant if an effect of the call is ordinary work.
func (c *call) wider(kind effect.Kind) grant.Grant {
	program, _, _ := strings.Cut(c.name, " ")
	var ordinary bool
	switch kind {
	case effect.RunProject:
		ordinary = !c.aimsAtLiveSystem()
	case effect.Query:
		ordinary = c.toolchains[program] != nil || among(program, "nix jar sqlite3 simctl apt apt-cache dnf brew pacman dpkg")
	case effect.Container:
		ordinary = c.name == "docker build"
	case effect.UnknownProgram, effect.UnknownVerb:
		ordinary = c.isOwn
	default:
	}
	if !ordinary || c.unusual {
		return grant.Grant{}
	}
	return grant.New(grant.Project)
}

// aimsAtLiveSystem goes by the names of tasks and environments, where they are more than a mode of building.
func (c *call) aimsAtLiveSystem() bool {
	words := wordsOf(c.name + " " + strings.Join(c.valuesOf("-e --env --environment --stage --database --connection"), " "))
	return anyAmong(words, "prod production staging") && !anyAmong(words, "build assemble bundle compile test lint check preview webpack vite")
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
	changesDependencies := func(word string) bool {
		return among(word, "add install require update upgrade fetch remove uninstall add-dependency link")
	}
	c.unusual = c.unusual || slices.ContainsFunc(c.args[:min(len(c.args), 2)], changesDependencies)
	c.task(c.args[0], c.args[1:])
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
