package program

import (
	"slices"
	"strings"
	"sync"

	"tyba/internal/risk/address"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// A spec lists a program's flags, separated by white space. "-abc" declares three
// short flags. A last character says what a flag takes:
//
//	=  text          ?  text, but only attached with "="
//	<  a file read   >  a file written      &  a path that may be either
//	@  a directory to work in               ~  a glob that chooses files
//	!  code to run   %  a machine to reach  ;  a script, which the rule screens
//
// or what it does without a value: ^ runs arbitrary code, $ changes the machine.
// The words STOP, LONG and NUM say that flags end at the first operand, that
// long flags take one dash, and that -20 is a flag.
type spec string

type flagKind byte

const (
	plain     flagKind = ' '
	text      flagKind = '='
	optional  flagKind = '?'
	input     flagKind = '<'
	output    flagKind = '>'
	mentioned flagKind = '&'
	directory flagKind = '@'
	glob      flagKind = '~'
	code      flagKind = '!'
	source    flagKind = ';'
	remote    flagKind = '%'
	unsafe    flagKind = '^'
	global    flagKind = '$'
)

func (k flagKind) takesValue() bool { return k != plain && k != optional && k != unsafe && k != global }

type grammar struct {
	flags               map[string]flagKind
	stops, long, counts bool
}

var grammars sync.Map // spec → *grammar

func (s spec) grammar() *grammar {
	if cached, ok := grammars.Load(s); ok {
		if g, ok := cached.(*grammar); ok {
			return g
		}
	}
	words := strings.Fields(string(s))
	g := &grammar{
		flags: map[string]flagKind{},
		stops: slices.Contains(words, "STOP"), long: slices.Contains(words, "LONG"), counts: slices.Contains(words, "NUM"),
	}
	for _, word := range words {
		if word[0] != '-' {
			continue
		}
		kind := plain
		if last := word[len(word)-1]; strings.IndexByte("=?<>&@~!;%^$", last) >= 0 {
			kind, word = flagKind(last), word[:len(word)-1]
		}
		if g.long || strings.HasPrefix(word, "--") {
			g.flags[g.canonical(word)] = kind
			continue
		}
		for _, letter := range word[1:] {
			g.flags["-"+string(letter)] = kind
		}
	}
	grammars.Store(s, g)
	return g
}

func (g *grammar) canonical(name string) string {
	if g.long && strings.HasPrefix(name, "--") {
		return name[1:]
	}
	return name
}

// expansions returns the long flags that name could be short for.
func (g *grammar) expansions(name string) (full []string) {
	if g.long || len(name) < 3 {
		return nil
	}
	for flag := range g.flags {
		if strings.HasPrefix(flag, name) {
			full = append(full, flag)
		}
	}
	slices.Sort(full)
	return full
}

type option struct {
	name, value string
	kind        flagKind
	late        bool // it follows an operand
}

func (o option) acts() bool {
	return o.kind == output || o.kind == code || o.kind == source || o.kind == unsafe
}

// arguments are a command line taken apart.
type arguments struct {
	options  []option
	operands []string
	unknown  []string // flags that the spec lacks
	dashes   int      // how many operands come before "--", or -1
	unsure   bool     // a value that is not known stands where a flag could
}

func (s spec) parse(args []string) arguments {
	g, a := s.grammar(), arguments{dashes: -1}
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		switch {
		case arg == "--":
			a.dashes, a.operands = len(a.operands), append(a.operands, args...)
			return a
		case len(arg) < 2 || arg[0] != '-':
			a.unsure = a.unsure || strings.HasPrefix(arg, hole.Any)
			a.operands = append(a.operands, arg)
			if g.stops {
				a.operands = append(a.operands, args...)
				return a
			}
		case g.counts && hole.Numeric(arg[1:]):
		case g.long || arg[1] == '-':
			args = a.longFlag(g, arg, args)
		default:
			args = a.shortFlags(g, arg, args)
		}
	}
	return a
}

func (a *arguments) longFlag(g *grammar, arg string, rest []string) []string {
	name, value, attached := strings.Cut(g.canonical(arg), "=")
	names := []string{name}
	if kind, known := g.flags[name]; known && kind == plain && attached {
		a.unknown = append(a.unknown, arg) // as in --client=false
	} else if !known {
		a.unknown, a.unsure = append(a.unknown, arg), a.unsure || hole.Vague(name)
		// Many programs accept abbreviations, so it counts as all that it could stand for.
		names = g.expansions(name)
	}
	for _, full := range names {
		kind := g.flags[full]
		if kind.takesValue() && !attached && len(rest) > 0 {
			value = rest[0]
			if full == name {
				rest = rest[1:]
			}
		}
		a.options = append(a.options, option{full, value, kind, len(a.operands) > 0})
	}
	return rest
}

func (a *arguments) shortFlags(g *grammar, arg string, rest []string) []string {
	reported := false
	for i, letter := range arg[1:] {
		name := "-" + string(letter)
		kind, known := g.flags[name]
		if !known {
			if !reported {
				a.unknown, a.unsure, reported = append(a.unknown, arg), a.unsure || hole.Vague(arg), true
			}
			continue
		}
		o := option{name: name, kind: kind, late: len(a.operands) > 0}
		if !kind.takesValue() && kind != optional {
			a.options = append(a.options, o)
			continue
		}
		o.value = arg[i+2:]
		if o.value == "" && kind != optional && len(rest) > 0 {
			o.value, rest = rest[0], rest[1:]
		}
		a.options = append(a.options, o)
		break
	}
	return rest
}

// has reports whether any of the flags, which are separated by spaces, was given.
func (a arguments) has(flags string) bool {
	return slices.ContainsFunc(a.options, func(o option) bool { return among(o.name, flags) })
}

func (a arguments) values(flags string) (values []string) {
	for _, o := range a.options {
		if among(o.name, flags) {
			values = append(values, o.value)
		}
	}
	return values
}

// value returns the last value given to any of the flags, or "".
func (a arguments) value(flags string) string {
	if values := a.values(flags); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// leading drops the flags that follow an operand, which some programs take for names.
func (a arguments) leading() arguments {
	a.options = slices.DeleteFunc(slices.Clone(a.options), func(o option) bool { return o.late })
	return a
}

// keeps is [arguments.has] for flags that make a command safer, which a later --no-… could take back.
func (a arguments) keeps(flags string) bool {
	return a.has(flags) && !slices.ContainsFunc(a.unknown, func(arg string) bool {
		name, negates := strings.CutPrefix(arg, "--no-")
		return negates && strings.Contains(flags, "--"+name)
	})
}

// only reports whether no flags but these were given.
func (a arguments) only(flags string) bool {
	return len(a.unknown) == 0 && !slices.ContainsFunc(a.options, func(o option) bool { return !among(o.name, flags) })
}

// globs returns the patterns that choose files, without those that leave files out.
func (a arguments) globs() (globs []string) {
	for _, o := range a.options {
		if o.kind == glob && !strings.HasPrefix(o.value, "!") {
			globs = append(globs, o.value)
		}
	}
	return globs
}

// operand returns the operand at i, or "".
func (a arguments) operand(i int) string {
	if i < len(a.operands) {
		return a.operands[i]
	}
	return ""
}

// from returns the operands from i on.
func (a arguments) from(i int) []string { return a.operands[min(i, len(a.operands)):] }

// strict parses the arguments of a program that could be green: every flag must be known.
func (c *call) strict(s spec) arguments {
	a := c.parse(s)
	for _, flag := range a.unknown {
		c.unknownFlag(flag)
	}
	// Some versions of a program do not take the next word for a flag's value.
	for _, o := range a.options {
		if o.kind == text && strings.HasPrefix(o.value, "-") && slices.ContainsFunc(s.parse([]string{o.value}).options, option.acts) {
			c.unknownFlag(o.value)
		}
	}
	return a
}

// lenient parses the arguments of a program that asks anyway, whose spec lists only the flags that matter.
func (c *call) lenient(s spec) arguments {
	a := c.parse(s)
	c.mention(a.unknown...)
	c.outputs(a)
	return a
}

// parse records the effects that the spec gives to flags.
func (c *call) parse(s spec) arguments {
	a := s.parse(c.args)
	if a.unsure {
		c.does(effect.UnknownValue)
	}
	for _, o := range a.options {
		if o.kind == directory {
			c.chdir(strings.TrimPrefix(o.value, "="))
		}
	}
	for _, o := range a.options {
		switch o.kind {
		case input:
			c.read(o.value)
		case output:
			c.write(o.value)
		case mentioned:
			c.mention(o.value)
		case code, unsafe:
			c.note(effect.Arbitrary, c.name+" "+o.name)
		case remote:
			if !address.IsLocal(o.value) {
				c.does(effect.Network)
			}
		case global:
			c.note(effect.Machine, c.name+" "+o.name)
		default:
		}
	}
	return a
}
