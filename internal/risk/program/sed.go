package program

import (
	"slices"
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

func sed(c *call) {
	// BSD's -i takes its suffix as a word of its own.
	if at := slices.Index(c.args, "-i"); at >= 0 && at+1 < len(c.args) && among("_"+c.args[at+1], "_ _.bak _.orig") {
		c.args = slices.Delete(slices.Clone(c.args), at+1, at+2)
	}
	a := c.strict(`-Enrsuz -e= -f! -iI? --quiet --silent --regexp-extended --separate --unbuffered --null-data --posix --expression= --file! --in-place?`)
	scripts, files := a.values("-e --expression"), a.operands
	if len(scripts) == 0 && !a.has("-f --file") {
		scripts, files = []string{a.operand(0)}, a.from(1)
	}
	c.does(effect.Inspect)
	// BSD's flags end at the first operand, which is then the script.
	if at := slices.IndexFunc(a.options, func(o option) bool { return among(o.name, "-e --expression") }); at >= 0 && a.options[at].late && !c.exists(a.operand(0)) {
		scripts = append(scripts, a.operand(0))
	}
	script := strings.Join(scripts, "\n")
	script = strings.ReplaceAll(script, hole.Number, "1")
	if hole.Vague(script) {
		c.does(effect.UnknownValue)
	} else if !c.sedScript(script, gnuSed) || !c.sedScript(script, bsdSed) {
		c.does(effect.Arbitrary)
	}
	// BSD's -i would take the script for its suffix, and the first file for the script.
	if slices.Contains(c.args, "-i") && len(files) > 1 && strings.Contains(files[0], " ") && !c.exists(files[0]) {
		c.sedScript(files[0], bsdSed)
	}
	c.read(files...)
	if a.has("-i -I --in-place") {
		c.edit(effect.Write, effect.File, files...)
		for _, suffix := range a.values("-i -I --in-place") {
			if strings.ContainsAny(suffix, "/*") {
				c.unknownFlag("-i" + suffix) // GNU sed would put the backup elsewhere
			}
			for _, file := range files {
				c.edit(effect.Write, effect.File, file+suffix)
			}
		}
	}
}

// A sedDialect says where a label ends: for GNU at a semicolon or a space, for BSD only with its line.
type sedDialect bool

const (
	gnuSed sedDialect = false
	bsdSed sedDialect = true
)

// sedScript records the files that a script names. It fails on a script that runs commands or is not understood.
func (c *call) sedScript(rest string, dialect sedDialect) (ok bool) {
	for {
		rest = strings.TrimLeft(rest, " \t\n;{}!,0123456789$~+")
		if rest == "" {
			return true
		}
		command := rest[0]
		rest, ok = rest[1:], true
		switch command {
		case '/':
			rest, ok = skipDelimited(rest, '/', true)
			rest = strings.TrimLeft(rest, "IM")
		case '\\':
			ok = rest != ""
			if ok {
				rest, ok = skipDelimited(rest[1:], rest[0], true)
			}
		case 's', 'y':
			rest, ok = skipSubstitution(rest, command == 's')
		case 'p', 'P', 'd', 'D', 'n', 'N', 'g', 'G', 'h', 'H', 'x', 'l', 'q', 'Q', 'z', 'F', '=':
		case ':', 'b', 't', 'T':
			if dialect == bsdSed {
				_, rest, _ = strings.Cut(rest, "\n")
				continue
			}
			rest = strings.TrimLeft(strings.TrimLeft(rest, " "), letters+"0123456789_")
			ok = rest == "" || strings.IndexByte(" \t\n;}", rest[0]) >= 0 // anything else would be part of the label
		case '#':
			_, rest, _ = strings.Cut(rest, "\n")
		case 'a', 'i', 'c':
			rest = skipText(rest)
		case 'r', 'R', 'w', 'W':
			var file string
			file, rest, _ = strings.Cut(rest, "\n")
			file = strings.TrimLeft(file, " \t")
			if command == 'r' || command == 'R' {
				c.read(file)
			} else {
				c.write(file)
			}
		default:
			ok = false
		}
		if !ok {
			return false
		}
	}
}

// skipSubstitution leaves the flags w and e, which then read as the commands of the same names.
func skipSubstitution(rest string, regexp bool) (string, bool) {
	if rest == "" || rest[0] >= 0x80 || rest[0] == '\\' {
		return "", false
	}
	delimiter := rest[0]
	rest, ok := skipDelimited(rest[1:], delimiter, regexp)
	if ok {
		rest, ok = skipDelimited(rest, delimiter, false)
	}
	return strings.TrimLeft(rest, "gpiImM0123456789 \t"), ok
}

// skipDelimited returns what follows the closing delimiter. In a regular expression, brackets hide it.
func skipDelimited(rest string, delimiter byte, regexp bool) (string, bool) {
	for i := 0; i < len(rest); i++ {
		switch b := rest[i]; {
		case b == delimiter:
			return rest[i+1:], true
		case b == '\\':
			i++
		case b == '\n':
			return "", false
		case b == '[' && regexp:
			length := bracketLength(rest[i:])
			if length < 0 {
				return "", false
			}
			i += length - 1
		}
	}
	return "", false
}

// bracketLength returns the length of the bracket expression that text starts with, or -1.
func bracketLength(text string) int {
	i := len(text) - len(strings.TrimPrefix(strings.TrimPrefix(text[1:], "^"), "]"))
	for ; i < len(text) && text[i] != '\n'; i++ {
		if text[i] == ']' {
			return i + 1
		}
		if text[i] == '[' && i+1 < len(text) && strings.IndexByte(":.=", text[i+1]) >= 0 {
			end := strings.Index(text[i+2:], text[i+1:i+2]+"]")
			if end < 0 {
				return -1
			}
			i += end + 3
		}
	}
	return -1
}

// skipText returns what follows the text of a, i or c, which ends with a line that has no closing backslash.
func skipText(rest string) string {
	for i := 0; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case '\n':
			return rest[i:]
		}
	}
	return ""
}
