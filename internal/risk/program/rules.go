package program

import (
	"path"
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/address"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/place"
)

// reader is a program that prints something about the files that it is given.
func reader(s spec) rule { return func(c *call) { c.readOperands(c.strict(s)) } }

func (c *call) readOperands(a arguments) {
	c.does(effect.Inspect)
	c.read(a.operands...)
	if at := slices.IndexFunc(a.operands, address.IsURL); at >= 0 {
		c.note(effect.Remote, address.Host(a.operands[at])) // some readers fetch
	}
	for _, o := range a.options {
		// BSD programs take whatever follows an operand for a file, and a flag may take a value on one system only.
		if o.kind == text && len(o.value) > 1 && strings.ContainsAny(o.value, "./"+hole.Any) && (o.late || c.isFile(o.value)) {
			c.read(o.value)
		}
	}
}

// converter is a reader whose second operand is the file that it writes.
func converter(s spec) rule {
	return func(c *call) {
		a := c.strict(s)
		c.write(a.from(1)...)
		if hole.In(a.operand(0)) {
			c.write(a.operand(0))
		}
		a.operands = a.operands[:min(1, len(a.operands))]
		c.readOperands(a)
	}
}

// lister is a program that looks at the names and metadata of its operands.
func lister(reach effect.Reach, s spec) rule {
	return func(c *call) {
		c.does(effect.Inspect)
		c.touch(effect.List, reach, c.strict(s).operands...)
	}
}

// talker is a harmless program whose operands are only text.
func talker(s spec) rule {
	return func(c *call) {
		c.strict(s)
		c.does(effect.Inspect)
	}
}

// fact is a harmless program as long as it has no operands.
func fact(s spec) rule {
	return func(c *call) {
		for _, operand := range c.strict(s).operands {
			c.unknownFlag(operand)
		}
		c.does(effect.Inspect)
	}
}

// always is a program that has this effect whatever its arguments.
func always(kind effect.Kind) rule {
	return func(c *call) {
		c.does(kind)
		if kind == effect.Network || kind == effect.Publish {
			c.mention(slices.DeleteFunc(slices.Clone(c.args), address.IsURL)...)
		}
	}
}

// family is a program whose effect takes a grant that it shares with its kin.
func family(kind effect.Kind, shared grant.Grant, s spec) rule {
	return func(c *call) {
		c.mention(c.lenient(s).operands...)
		c.grantable(kind, shared)
	}
}

// alone is a program whose effect is granted by the command's own name.
func alone(kind effect.Kind, s spec) rule {
	return func(c *call) {
		c.mention(c.lenient(s).operands...)
		c.grantableByName(kind)
	}
}

// tool is a program that builds, checks or runs the project, granted by its name.
func tool(s spec) rule { return alone(effect.RunProject, s) }

// query only asks a package registry or the project's own package data.
func query(program string, s spec) rule {
	return func(c *call) {
		a := c.lenient(s)
		c.mention(a.operands...)
		for _, flag := range a.unknown {
			if name, _, _ := strings.Cut(flag, "="); steersQuery().MatchString(name) {
				c.note(effect.Redirection, c.name+" "+name)
			}
		}
		c.grantable(effect.Query, grant.New(grant.Query, program))
	}
}

// steersQuery matches the flags by which package managers are told what to run, where to connect, or to change something after all.
var steersQuery = lazyRegexp(`^--?(o|git|ssh|python|proxy|https?-proxy|(.*:)?registry|(user|global)?config(-?file)?|option|set|unset|fix)$|` +
	`^--.*(exec|command|shell|editor|pager|viewer|browser|node-options|onload|credentials)`)

// installer fetches dependencies. Naming or updating them takes another grant than installing those that the project lists.
func installer(manager string, s spec) rule {
	return func(c *call) {
		a := c.lenient(s)
		kind := grant.Install
		verb := strings.TrimPrefix(c.name, manager+" ")
		if among(verb, "update up u upgrade uninstall remove rm un") || c.says("--upgrade --upgrade-package --update") && len(a.values("-r --requirement")) == 0 {
			kind = grant.Add
		}
		for _, list := range a.values("-r --requirement") {
			if view := c.View(); address.IsURL(list) || view.Zone(view.Resolve(c.Path(list))) != place.Project {
				kind = grant.Add // the project does not list those
			}
		}
		for _, name := range a.operands {
			if isRemotePackage(manager, name) {
				c.does(effect.Network)
				continue
			}
			c.mention(name)
			if project, _, _ := strings.Cut(name, "["); path.Clean(project) != "." {
				kind = grant.Add
			}
		}
		installs := effect.Effect{Kind: effect.Dependencies, Subject: manager, Grant: grant.New(kind, manager)}
		if c.name != manager+" install" && c.name != manager {
			installs.Member = grant.Parse(c.name)
		}
		c.Emit(installs)
		c.workHere()
	}
}

var (
	remotePackage = lazyRegexp(`(github|gitlab|bitbucket|gist):|git\+|git@|://`)
	// To npm and its kin, owner/name is a repository on GitHub.
	repositoryShorthand = lazyRegexp(`^(@?[\w./-]+@)?\w[\w-]*/[\w-]+(\.js|\.git)?(#.*)?$`)
)

// isRemotePackage reports whether a package comes from elsewhere than the manager's registry or this machine.
func isRemotePackage(manager, name string) bool {
	return remotePackage().MatchString(name) || among(manager, "npm pnpm yarn bun") && repositoryShorthand().MatchString(name)
}

// verbs is a program with subcommands. The spec lists the flags that may come before one.
// The rule under "." is for no subcommand, and the one under "*" for any other, which it finds first in its arguments.
func verbs(s spec, subcommands table) rule {
	subcommands = merged(subcommands)
	s += " STOP"
	return func(c *call) {
		before := c.args
		// A flag that is not known might take the next word, which then is not the subcommand.
		a := c.strict(s)
		verb := a.operand(0)
		next := subcommands[verb]
		switch {
		case len(a.operands) == 0 && subcommands["."] != nil:
			c.args, next = before, subcommands["."]
		case next != nil && verb != "." && verb != "*":
			c.name, c.args = c.name+" "+verb, a.from(1)
			c.noteCommand()
			if c.asksHelp() {
				next = c.helps(next)
			}
		case subcommands["*"] != nil && len(a.operands) > 0:
			c.args, next = a.operands, subcommands["*"]
		default:
			c.args, next = a.operands, unknownVerb
		}
		next(c)
		if len(a.unknown) > 0 && len(a.operands) > 1 && subcommands[a.operand(1)] != nil {
			c.as(strings.TrimSuffix(c.name, " "+verb)+" "+a.operand(1), a.from(2), subcommands[a.operand(1)])
		}
	}
}

// named gives a rule the name that its grant and its reasons use, so that spellings share them.
func named(name string, r rule) rule {
	return func(c *call) {
		c.name = name
		r(c)
	}
}

// both applies two rules to the same arguments.
func both(first, second rule) rule {
	return func(c *call) {
		c.as(c.name, c.args, first)
		second(c)
	}
}

// given adds an effect to a rule when one of the flags or words may be among the arguments.
func given(words string, kind effect.Kind, r rule) rule {
	return func(c *call) {
		if c.maySay(words) {
			c.does(kind)
		}
		r(c)
	}
}

// emptying is a tool that clears the directory which one of these flags names.
func emptying(flags string, r rule) rule {
	return func(c *call) {
		dirs := c.valuesOf(flags)
		r(c)
		for _, dir := range dirs {
			c.empty(dir)
		}
	}
}

// unless lets a command that changes something be asked about it. The pattern must match all of
// its arguments, and what its first group matches names the grant.
func unless(pattern string, r rule) rule {
	asks := lazyRegexp(`^(?:` + pattern + `)$`)
	return func(c *call) {
		line := strings.Join(c.args, " ")
		match := asks().FindStringSubmatch(line)
		if match == nil || hole.In(line) {
			r(c)
			return
		}
		c.name = strings.TrimSpace(c.name + " " + match[1])
		c.grantableByName(effect.Query)
	}
}

// operands ends a pattern for [unless] with any words that are no flags.
const operands = `(?: [\w*@][\w*@.:+-]*)*`

// looking lets a program that changes the machine be asked about it: with one of these words first, or with none if "." is among them.
func looking(words string, r rule) rule {
	return func(c *call) {
		if !among(append(slices.Clip(c.args), ".")[0], words) || len(c.args) > 0 && c.args[0] == "." {
			r(c)
			return
		}
		c.mention(c.args...)
		c.grantable(effect.Query, grant.New(grant.Query, c.name))
	}
}

// publisher uploads a package, unless it only rehearses that.
func publisher(c *call) {
	at := slices.Index(c.args, "--dry-run")
	// After a flag it could be a value, and what follows could take it back.
	if at != 0 && at != len(c.args)-1 || at < 0 || at > 0 && strings.HasPrefix(c.args[at-1], "-") && !among(c.args[at-1], "--allow-dirty --no-verify") ||
		strings.Count(strings.Join(c.args, " "), "dry") > 1 || c.says("false --") || hole.In(strings.Join(c.args, "")) {
		always(effect.Publish)(c)
		return
	}
	c.name += " --dry-run"
	tool(`--registry% --index%`)(c)
}

// says reports whether one of the words is an argument, alone or before "=".
func (c *call) says(words string) bool {
	return slices.ContainsFunc(c.args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return among(name, words)
	})
}

// maySay is [call.says] that also counts a letter among others, as in -at, and the beginning of a long flag.
func (c *call) maySay(words string) bool {
	for word := range strings.FieldsSeq(words) {
		spells := func(arg string) bool {
			name, _, _ := strings.Cut(arg, "=")
			if len(word) == 2 && word[0] == '-' {
				return len(name) > 1 && len(name) <= 5 && name[0] == '-' && name[1] != '-' && strings.Contains(name, word[1:])
			}
			return name == word || strings.HasPrefix(word, "--") && len(name) > 4 && strings.HasPrefix(word, name)
		}
		if slices.ContainsFunc(c.args, spells) {
			return true
		}
	}
	return false
}

// wrapper runs the command that follows its flags and skip operands, and changes nothing else.
func wrapper(s spec, skip int) rule {
	s += " STOP"
	return func(c *call) {
		c.does(effect.Inspect)
		c.relays(c.Exec(c.strict(s).from(skip)))
	}
}

// launcher runs a command among the project's own tools. Its grant allows only that: the command is judged as well.
func launcher(s spec) rule {
	s += " STOP"
	return func(c *call) {
		a := c.strict(s)
		if len(a.operands) == 0 {
			c.does(effect.Arbitrary)
		}
		c.launchCommand(a.operands)
	}
}

// opaque is a program that runs code which cannot be judged. What looks like a command in its arguments may show worse.
func opaque(c *call) {
	c.does(effect.Arbitrary)
	c.mention(c.args...)
	c.guessCommand(c.args)
}

func (c *call) guessCommand(args []string) {
	for i, arg := range args {
		if c.programs[Name(arg)] != nil && !strings.Contains(arg, " ") {
			c.Exec(args[i:])
			return
		}
		if first, _, several := strings.Cut(arg, " "); several && c.programs[Name(first)] != nil {
			c.Script(arg, nil)
		}
	}
}
