package program

import (
	"slices"
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

func perl(c *call) {
	const flags spec = `STOP -acnpstTwW -0lCF? -eE; -mM! -i? -I&`
	// The digits after -0 and -l are all that they take: in -0pi, more flags follow.
	c.args = slices.Clone(c.args)
	for i := 0; i < len(c.args) && strings.HasPrefix(c.args[i], "-"); i++ {
		c.args[i] = perlSeparator().ReplaceAllString(c.args[i], "$1$3")
	}
	if a := flags.parse(c.args); editsInPlace(a) {
		c.read(a.operands...)
		for _, file := range a.operands {
			c.edit(effect.Write, effect.File, file, file+a.value("-i"))
		}
		return
	}
	a := c.strict(flags)
	c.interpret(a)
	if a.has("-i") {
		c.write(a.operands...)
	}
}

var (
	perlSeparator = lazyRegexp(`^(-[anpw]*)(0[0-7]*|l)([anpwie].*)$`)
	// perlCode finds what makes a pattern or a replacement run code: blocks, subscripts, and names that load modules or call subs.
	perlCode = lazyRegexp(`\(\?+\{|\(\*|\\[NpPc]|[$@]\s*[{\[$#:'^]|[$@]\s*\S[\w:']*\s*(->|[{\[])`)
	// perlInert is what only looks like that: an escaped sign.
	perlInert = lazyRegexp(`\\[\\$@(]`)
	perlGroup = lazyRegexp(`\$\{\d+\}`)
)

// editsInPlace reports whether perl is used like sed -i, with nothing but substitutions.
func editsInPlace(a arguments) bool {
	// Perl opens "command|" as a pipe and ">file" for writing.
	odd := func(file string) bool {
		return hole.Wild(file) || strings.ContainsAny(file, "|<>") || file != strings.TrimSpace(file)
	}
	return a.has("-i") && a.has("-p") && a.has("-e") && a.only("-p -i -e -w -0 -l") && a.value("-0 -l") == "" && len(a.operands) > 0 &&
		!slices.ContainsFunc(a.operands, odd) && !strings.ContainsAny(a.value("-i"), "/* ") && onlySubstitutes(strings.Join(a.values("-e"), "\n"))
}

func onlySubstitutes(script string) bool {
	if hole.In(script) {
		return false
	}
	for {
		script = strings.TrimLeft(script, " \t\n;")
		if script == "" {
			return true
		}
		if len(script) < 2 || script[0] != 's' || strings.IndexByte("/#!,~{|", script[1]) < 0 {
			return false
		}
		pattern, rest, found := perlPart(script[1:])
		if script[1] != '{' {
			rest = script[1:2] + rest
		} else if !strings.HasPrefix(rest, "{") {
			return false
		}
		replacement, rest, closed := perlPart(rest)
		if !found || !closed || perlRuns(pattern, script[1]) || perlRuns(replacement, script[1]) {
			return false
		}
		script = strings.TrimLeft(strings.TrimLeft(rest, "gims"), " \t\n")
		if script != "" && script[0] != ';' {
			return false
		}
	}
}

// perlPart cuts off the text between the delimiter that it starts with and the closing one.
func perlPart(text string) (part, rest string, ok bool) {
	opening, closing, depth := text[0], text[0], 0
	if opening == '{' {
		closing = '}'
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case closing:
			depth--
			if depth < 0 {
				return text[1:i], text[i+1:], true
			}
		case opening:
			depth++
		}
	}
	return "", "", false
}

func perlRuns(part string, delimiter byte) bool {
	// Perl takes the backslash off a delimiter before it reads the rest.
	if delimiter == '{' && (strings.Contains(part, `\{`) || strings.Contains(part, `\}`)) {
		return true
	}
	part = perlGroup().ReplaceAllLiteralString(perlInert().ReplaceAllString(part, "_"), "$1")
	return perlCode().MatchString(strings.ReplaceAll(part, `\`+string(delimiter), string(delimiter)))
}
