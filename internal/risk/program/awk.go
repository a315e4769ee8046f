package program

import (
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/envvar"
	"tyba/internal/risk/hole"
)

var (
	// awkBeyond are the names through which a program reaches more than its input.
	awkBeyond = lazyRegexp(`system\s*(\\\n\s*)*\(|getline|ARGV|SYMTAB|extension\s*\(|@\s*(load|include|namespace)|@\s*[\w:]+\s*\(`)
	// nextLine is a getline that only reads on in the input.
	nextLine  = lazyRegexp(`\bgetline(([ \t]+\w+)?[ \t]*[;})])`)
	upperName = lazyRegexp(`[A-Z][A-Z0-9_]+`)
)

func awk(c *call) {
	a := c.strict(`STOP -Fv= -f! --field-separator= --assign= --posix`)
	program := a.operand(0)
	c.does(effect.Inspect)
	switch {
	case hole.Vague(program):
		c.does(effect.UnknownValue)
	case awkBeyond().MatchString(nextLine().ReplaceAllString(program, "$1")), awkRedirects(program):
		c.does(effect.Arbitrary)
	case strings.Contains(program, "ENVIRON"):
		c.grantable(effect.ShowEnv, grant.New(grant.Environment))
		c.namesSecrets(program)
	}
	if c.Stdin == hole.Numbered && len(a.operands) == 1 && a.value("-F") == ":" && strings.ReplaceAll(program, " ", "") == "{print$1}" {
		c.Stdout = hole.Number + "\n"
	}
	for _, operand := range a.from(1) {
		if strings.HasPrefix(operand, "/inet") {
			c.does(effect.Network)
		}
		if name, _, assigns := strings.Cut(operand, "="); !assigns || strings.Trim(name, letters+"_") != "" {
			c.read(operand)
		}
	}
}

// namesSecrets records the variables with a credential's name in code that reads the environment.
func (c *call) namesSecrets(code string) {
	for _, name := range upperName().FindAllString(code, -1) {
		if envvar.Secret(name) {
			c.note(effect.Credentials, "$"+name)
		}
	}
}

// awkRedirects reports whether a print statement may write to a file or a command.
func awkRedirects(rest string) bool {
	printing, depth := false, 0
	previous := "" // the last token, which tells a regular expression from a division
	for rest != "" {
		token := rest[:max(1, len(rest)-len(strings.TrimLeft(rest, letters+"0123456789_.")))]
		rest = rest[len(token):]
		switch token {
		case " ", "\t":
			continue
		case "\\":
			rest = strings.TrimPrefix(rest, "\n")
			continue
		case "#":
			rest = rest[strings.IndexByte(rest+"\n", '\n'):]
			continue
		case `"`, "/":
			after, clear := skipAwkLiteral(token, previous, rest)
			if !clear {
				return strings.ContainsAny(rest, ">|")
			}
			if len(after) != len(rest) {
				token = `"`
			}
			rest = after
		case "(":
			depth++
		case ")":
			depth--
		case ";", "}":
			printing = false
		case "|":
			if !strings.HasPrefix(rest, "|") {
				return true
			}
			rest = rest[1:]
		case ">":
			if printing && depth <= 0 {
				return true
			}
		default:
			if strings.HasSuffix(token, "print") || strings.HasSuffix(token, "printf") {
				printing, depth = true, 0
			}
		}
		previous = token
	}
	return false
}

// skipAwkLiteral returns what follows a string, a regular expression or a
// division sign. It fails where awks could disagree about which it is.
func skipAwkLiteral(opening, previous, rest string) (after string, clear bool) {
	if opening == `"` {
		return skipDelimited(rest, '"', false)
	}
	keyword := among(strings.TrimLeft(previous, "0123456789."), "print printf return exit case else do in")
	switch {
	case previous == "" || keyword || len(previous) == 1 && strings.ContainsAny(previous, "\n{}([,;!~&|=<>?:*%^"):
		plain, ok := skipDelimited(rest, '/', false)
		bracketed, _ := skipDelimited(rest, '/', true)
		return plain, ok && len(plain) == len(bracketed)
	case among(previous, `" ]`), strings.Trim(previous, letters+"0123456789_.") == "" && !among(previous, "length getline"):
		return rest, true
	}
	return rest, !strings.Contains(rest, "/")
}
