package program

import (
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/place"
)

func containers() table {
	looks := query("docker", `--format= --filter= -f= --since= --tail=`)
	destroys, stops := always(effect.Destroy), always(effect.Service)
	build := named("docker build", alone(effect.Container, `-t= -f< -o! --tag= --file< --build-arg= --target= --platform= --output! --secret! --ssh! --push$ --allow!`))
	compose := named("docker compose", verbs(`-f< -p= --file< --project-name= --profile= --env-file& --project-directory@ --progress= --ansi=`, table{
		"ps ls logs images top port": looks,
		"version":                    fact(`--short`),
		"config convert":             composeConfig,
		"up build start stop restart create pull pause unpause": given("-V --renew-anon-volumes", effect.Destroy,
			given("--push", effect.Publish, family(effect.Container, grant.New(grant.Command, "docker compose up"), ``))),
		"down":         composeDown,
		"run":          containerRun,
		"exec":         containerExec,
		"rm kill":      destroys,
		"push publish": always(effect.Publish),
		"cp":           always(effect.UnknownFiles),
	}))
	common := table{
		"ls list ps images logs top port stats history diff df version info": looks,
		"inspect":                    inspect,
		"rm rmi remove prune reset":  destroys,
		"stop kill restart pause":    stops,
		"start unpause tag wait":     alone(effect.Container, ``),
		"build":                      build,
		"run":                        containerRun,
		"exec":                       containerExec,
		"create":                     given("--privileged", effect.Privilege, always(effect.Arbitrary)),
		"cp save load export import": both(always(effect.UnknownFiles), func(c *call) { c.mention(c.args...) }),
		"pull search manifest":       always(effect.Network),
		"push":                       always(effect.Publish),
		"login logout secret":        always(effect.Credentials),
	}
	return table{
		"docker podman nerdctl": verbs(`-H% -c! --host% --context! --config!`, merged(common, table{
			"container image volume network system builder buildx": verbs(``, common),
			"compose":                    compose,
			"swarm service stack plugin": stops,
			"context machine":            dockerContext,
		})),
		"docker-compose podman-compose":            compose,
		"colima minikube kind k3d limactl vagrant": looking("status list ls version", given("delete destroy", effect.Destroy, stops)),
	}
}

func dockerContext(c *call) {
	if c.says("ls list show") && len(c.args) == 1 {
		c.grantable(effect.Query, grant.New(grant.Query, "docker"))
	} else {
		c.does(effect.Machine)
	}
}

// composeConfig prints the configuration with the values of .env filled in.
func composeConfig(c *call) {
	if c.says("-q --quiet --services") {
		c.grantable(effect.Query, grant.New(grant.Query, "docker"))
	} else {
		c.showsContainerEnv()
	}
}

func (c *call) showsContainerEnv() { c.grantable(effect.ShowEnv, grant.New(grant.ContainerEnv)) }

// reachesEnv matches a format that prints the environment, or a whole that holds it.
var reachesEnv = lazyRegexp(`(?i)env|^json$|^$|\.(Container)?Config($|[^.\w])|"Config"|[\s({][.$][\s})|]`)

// inspect shows the environment of a container or an image, unless its format picks something else.
func inspect(c *call) {
	a := c.lenient(`-s -f= --format= --type= --size`)
	c.grantable(effect.Query, grant.New(grant.Command, "docker inspect"))
	object := strings.Fields(c.name)[1]
	format := a.value("-f --format")
	if !among(object, "network volume builder buildx") && (reachesEnv().MatchString(format) || hole.In(format)) {
		c.showsContainerEnv()
	}
}

func composeDown(c *call) {
	if c.lenient(`-v -t= --volumes --rmi=`).has("-v --volumes --rmi") {
		c.does(effect.Destroy)
	}
	c.grantable(effect.Container, grant.New(grant.Command, "docker compose up"))
}

const containerFlags spec = `STOP -diPtT -ehlmpuvw= --rm --detach --interactive --tty --no-TTY --init --read-only --no-deps --build --service-ports
	--name= --env= --env-file< --publish= --volume= --mount= --workdir= --user= --network= --net= --platform= --pull= --restart=
	--label= --hostname= --memory= --cpus= --shm-size= --tmpfs= --add-host= --gpus= --entrypoint! --privileged --cap-add=
	--device= --security-opt= --pid= --userns= --ipc= `

func containerRun(c *call) {
	a := c.strict(containerFlags)
	if a.has("--privileged --cap-add --device --security-opt --pid --userns --ipc") {
		c.does(effect.Privilege)
	}
	for _, volume := range a.values("-v --volume") {
		source, rest, _ := strings.Cut(volume, ":")
		c.mount(source, strings.HasSuffix(rest, ":ro"))
	}
	for _, mount := range a.values("--mount") {
		for field := range strings.SplitSeq(mount, ",") {
			if key, source, _ := strings.Cut(field, "="); among(key, "source src") || strings.HasSuffix(key, "opt") {
				c.mount(source, strings.Contains(mount, "readonly"))
			}
		}
	}
	c.inContainer(a)
}

// mount hands a directory of this machine to a container. A bare name is a volume.
func (c *call) mount(source string, readOnly bool) {
	source = c.View().Expand(source)
	switch {
	case isWord(source):
	case strings.HasSuffix(source, ".sock"):
		c.does(effect.Privilege)
	case readOnly || c.View().Zone(c.View().Resolve(c.Path(source))) == place.Project:
		c.touch(effect.Read, effect.Tree, source)
		c.mention(source)
	default:
		c.touch(effect.Write, effect.Tree, source)
	}
}

func containerExec(c *call) {
	a := c.strict(containerFlags)
	if a.has("--privileged") {
		c.does(effect.Privilege)
	}
	c.inContainer(a)
}

// inContainer grants by image or service. A command for it is judged as if it ran here, since its data may be as dear.
func (c *call) inContainer(a arguments) {
	for _, variable := range a.values("-e --env") {
		if name, value, given := strings.Cut(variable, "="); !given {
			c.as(c.name, []string{name}, printenv)
		} else if len(a.operands) > 1 {
			c.Export(name, value)
		}
	}
	target, _, _ := strings.Cut(a.operand(0), ":")
	var offer grant.Grant
	if isName(target) {
		offer = grant.New(grant.Command, c.name, target)
	}
	c.grantable(effect.Container, offer)
	if strings.HasPrefix(a.operand(1), "-") {
		pick(among(a.operand(1), "--help --version") && len(a.operands) == 2, always(effect.Inspect), always(effect.Arbitrary))(c) // flags for the image's own program
		return
	}
	c.Exec(a.from(1))
}
