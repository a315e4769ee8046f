package program

import (
	"slices"
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

func interpreters() table {
	return table{
		"sh bash zsh dash ksh ash": posixShell,
		"perl":                     perl,
		"lua luajit":               interpreter(`-e; -l! -i^`),
		"Rscript julia":            interpreter(`-eE! --eval! --project?`),
		"elixir":                   interpreter(`-eS! -r!`),
		"csh tcsh nu xonsh":        opaque,
		"fish":                     checker("-n --no-execute", opaque),
		"luac":                     checker("-p", unknownProgram),
		"nix-instantiate":          checker("--parse", opaque),
		`pwsh powershell cmd osascript tclsh wish R irb pry ipython bpython iex erl ghci jshell groovy scala clojure clj bb guile
			wsl start cscript wscript mshta rundll32 racket sbcl octave dc m4 psysh`: always(effect.Arbitrary),
	}
}

// checker only reads its files if one of these flags comes first, and no other follows.
func checker(flags string, otherwise rule) rule {
	return func(c *call) {
		if len(c.args) < 2 || !among(c.args[0], flags) || slices.ContainsFunc(c.args[1:], func(arg string) bool {
			return strings.IndexAny(arg, "-<") == 0 || strings.Contains(arg, ":") || hole.Wild(arg)
		}) {
			otherwise(c)
			return
		}
		c.readOperands(arguments{operands: c.args[1:]})
	}
}

// interpreter runs the script file that is its first operand. Without one it runs whatever it is sent.
func interpreter(s spec) rule {
	s += " STOP"
	return func(c *call) { c.interpret(c.strict(s)) }
}

func (c *call) interpret(a arguments) {
	var flag string
	var lines []string
	for _, o := range a.options {
		if o.kind == source {
			flag, lines = o.name, append(lines, o.value)
		}
	}
	switch script := a.operand(0); {
	case len(lines) > 0:
		c.inline(c.name+" "+flag, strings.Join(lines, "\n"), a.operands)
		c.mention(a.operands...)
	case slices.ContainsFunc(a.options, func(o option) bool { return o.kind == code }):
		c.mention(a.operands...)
	case script == "" || script == "-":
		c.inline(c.name, c.Stdin, a.from(1))
	default:
		c.execute(script, a.from(1))
	}
}

// withPrelude makes a line part of the inline script, if there is one: a flag that loads a module does what that line would.
func (a arguments) withPrelude(line string) arguments {
	if at := slices.IndexFunc(a.options, func(o option) bool { return o.kind == source }); at >= 0 {
		a.options = slices.Clone(a.options)
		a.options[at].value = line + "\n" + a.options[at].value
	}
	return a
}

func posixShell(c *call) {
	a := c.strict(`STOP -celnuvxf -o= -is^ --login --noprofile --norc --posix`)
	for _, name := range a.values("-o") {
		if !among(name, "pipefail errexit nounset xtrace") {
			c.unknownFlag("-o " + name)
		}
	}
	switch script := a.operand(0); {
	case strings.HasPrefix(script, "+"):
		opaque(c)
	case a.has("-c"):
		// Where sh is dash, bash's extensions mean something else: "[[ a > b ]]" writes b.
		if c.name != "bash" && c.name != "zsh" && bashisms().MatchString(script) {
			c.does(effect.Unparsed)
		}
		c.does(effect.Inspect)
		c.Script(script, a.from(1))
	case a.has("-n"):
		c.readOperands(a)
	case script == "" || script == "-" || a.has("-s"):
		c.does(effect.Arbitrary)
		if !hole.Wild(c.Stdin) {
			c.Script(c.Stdin, nil)
		}
	default:
		c.execute(script, a.from(1))
	}
}

var bashisms = lazyRegexp(`\[\[ |(^|[^$])\(\(|\$'|\$\[|&>>?\s*[^\s;|&]+[ \t]+[^\s;|&]`)
