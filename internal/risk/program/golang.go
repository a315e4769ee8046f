package program

import (
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/place"
)

func golang() table {
	const build spec = `LONG -C@ -o> -exec! -toolexec! -vettool! -fixtool! -overlay! -compiler! -gccgoflags! -ldflags= -gcflags= -tags= -run= -skip=
		-bench= -fuzz= -count= -timeout= -coverprofile> -cpuprofile> -memprofile> -trace> -outputdir> -f= `
	builds := both(tool(build), goLinkerFlags)
	inspects := family(effect.RunProject, grant.New(grant.Command, "go list"), build)
	modules := emptying("-o --o", goModules)
	return table{
		"go": verbs(`LONG -C@`, table{
			"build test vet fmt fix generate": builds,
			"list":                            both(inspects, goPackages),
			"doc":                             inspects,
			"run":                             goRun(build),
			"get":                             alone(effect.Dependencies, build),
			"mod work":                        modules,
			"install telemetry":               always(effect.Machine),
			"clean":                           given("-modcache --modcache -i", effect.Machine, builds),
			"env":                             goEnv,
			"version":                         reader(`LONG -m -v`),
			"help":                            talker(``),
			"tool":                            verbs(`LONG -modfile&`, table{"*": func(c *call) { c.task(c.args[0], c.args[1:]) }}),
		}),
		"gofmt gofumpt": gofmt,
		"goimports golines staticcheck govulncheck gopls gosec revive errcheck deadcode mockgen mockery stringer sqlc templ swag wire air ginkgo": tool(``),
		"gotestsum":     tool(`--raw-command^ --post-run-command!`),
		"golangci-lint": verbs(``, table{"run fmt linters config": named("golangci-lint", tool(``)), "version": fact(`--short`)}),
		"goreleaser":    verbs(``, table{"check build": tool(``), ". *": always(effect.Publish)}),
		"dlv":           opaque,
	}
}

// goLinkerFlags notices the flags within flags that name a program to run.
func goLinkerFlags(c *call) {
	for _, arg := range c.args {
		if strings.Contains(arg, "-extld") || strings.Contains(arg, "-extar") {
			c.does(effect.Arbitrary)
		}
	}
}

func goRun(build spec) rule {
	return func(c *call) {
		goLinkerFlags(c)
		a := c.lenient(build + "STOP")
		switch target := a.operand(0); {
		case strings.Contains(target, "@"):
			c.does(effect.Network)
		case place.IsAbs(target) || strings.HasPrefix(target, ".."):
			c.execute(target, a.from(1))
		case Name(target) == "tyba":
			c.as("tyba", a.from(1), tyba)
			fallthrough
		default:
			c.mention(a.operands...)
			c.unusual = aimsAtLiveSystem(target, a.from(1))
			c.task(strings.TrimSuffix(target, "/"), nil)
		}
	}
}

// goPackages knows that import paths are neither flags nor paths to elsewhere.
func goPackages(c *call) {
	if !strings.Contains(" "+strings.Join(c.args, " "), " -") {
		printsToken(c)
	}
}

func goEnv(c *call) {
	a := c.strict(`LONG -json -changed -w$ -u$`)
	c.does(effect.Inspect)
	if len(c.args) != 1 {
		return
	}
	view := c.View()
	gopath, _ := view.Getenv("GOPATH")
	if gopath == "" {
		gopath = view.Home + "/go"
	}
	usual := map[string]string{"GOPATH": gopath, "GOMODCACHE": gopath + "/pkg/mod", "GOROOT": "/usr/local/go"}[a.operand(0)]
	if value, _ := view.Getenv(a.operand(0)); usual != "" && value != "" {
		c.Stdout = value + "\n"
	} else if usual != "" {
		c.Stdout = usual + "\n"
	}
}

func gofmt(c *call) {
	a := c.strict(`LONG -d -e -l -s -w -extra -r=`)
	c.does(effect.Inspect)
	if a.has("-w") {
		c.grantableByName(effect.RunProject)
		c.touch(effect.Rewrite, effect.File, a.operands...)
	}
	c.touch(effect.Read, effect.Tree, a.operands...)
}

// goModules is ordinary work where it only follows the project's own files.
func goModules(c *call) {
	a := c.lenient(`LONG -C@ -o=`)
	c.mention(a.operands...)
	changes := effect.Effect{Kind: effect.Dependencies, Subject: c.name, Grant: grant.New(grant.Command, "go mod")}
	if among(a.operand(0), "tidy verify graph why vendor init sync use") || a.operand(0) == "download" && len(a.operands) == 1 {
		changes.Wider = grant.New(grant.Project)
	}
	c.Emit(changes)
	c.workHere()
}
