package program

import (
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/address"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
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
	return family(effect.Query, grant.New(grant.Query, program), s)
}

// installer fetches dependencies. Naming new ones takes another grant than installing those that the project lists.
func installer(manager string, s spec) rule {
	return func(c *call) {
		a := c.lenient(s)
		kind := grant.Install
		for _, name := range a.operands {
			if address.IsURL(name) || strings.Contains(name, "github:") || strings.Contains(name, "git+") {
				c.does(effect.Network)
				continue
			}
			c.mention(name)
			if !strings.HasPrefix(name, ".") {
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
				next = always(effect.Inspect)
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

// given adds an effect to a rule when one of the flags or words is among the arguments.
func given(words string, kind effect.Kind, r rule) rule {
	return func(c *call) {
		if c.says(words) {
			c.does(kind)
		}
		r(c)
	}
}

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
		c.grantableByName(effect.RunProject)
		c.Exec(a.operands)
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
