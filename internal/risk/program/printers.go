package program

import (
	"path"
	"slices"
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// printers make text out of their arguments and their input, and open no file.
func printers() table {
	return table{
		"echo":            echo,
		"printf":          printf,
		"basename":        pathPart(path.Base),
		"dirname":         pathPart(path.Dir),
		"tr":              tr,
		"seq":             seq,
		"expr yes factor": always(effect.Inspect),
		"bc":              fact(`-lq`),
		"numfmt":          talker(`--to= --from= --suffix= --field= --format= --padding= --header?`),
	}
}

func echo(c *call) {
	c.does(effect.Inspect)
	// Shells differ on flags and escapes.
	if line := strings.Join(c.args, " "); !strings.HasPrefix(line, "-") && !strings.Contains(line, `\`) {
		c.Stdout = line + "\n"
	}
}

func printf(c *call) {
	c.does(effect.Inspect)
	args := c.args
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	} else if len(args) > 0 && strings.HasPrefix(args[0], "-v") {
		c.unknownFlag("-v")
	}
	if len(args) == 0 {
		return
	}
	format, values := args[0], args[1:]
	// %n assigns to a variable, and zsh evaluates the value of a numeric verb as arithmetic.
	verbs := formatVerbs(format)
	if strings.HasPrefix(format, hole.Any) && len(values) > 0 || strings.Contains(verbs, "n") {
		c.does(effect.UnknownValue)
	}
	for i, value := range values {
		numeric := verbs != "" && strings.IndexByte("sbqc", verbs[i%len(verbs)]) < 0 || hole.Wild(format) || strings.Contains(format, "$")
		if numeric && strings.Trim(value, "0123456789.- "+hole.Number) != "" {
			c.does(effect.UnknownValue)
		}
	}
	if literal := strings.ReplaceAll(format, `\n`, "\n"); format == `%s\n` {
		c.Stdout = strings.Join(values, "\n") + "\n"
	} else if !strings.ContainsAny(literal, `%\`) && !hole.In(literal) && !strings.HasPrefix(literal, "-") {
		c.Stdout = literal
	}
}

// formatVerbs returns a letter for each value that a printf format consumes.
func formatVerbs(format string) string {
	var verbs strings.Builder
	for _, part := range strings.Split(strings.ReplaceAll(format, "%%", ""), "%")[1:] {
		rest := strings.TrimLeft(part, "-+ #0123456789.*'lh$")
		verbs.WriteString(strings.Repeat("d", strings.Count(part[:len(part)-len(rest)], "*")))
		verbs.WriteString(rest[:min(1, len(rest))])
	}
	return verbs.String()
}

func pathPart(part func(string) string) rule {
	return func(c *call) {
		c.does(effect.Inspect)
		if len(c.args) == 0 || hole.In(strings.Join(c.args, "")) || strings.Contains(" "+strings.Join(c.args, " "), " -") {
			return
		}
		switch file, name := c.args[0], part(c.args[0]); {
		case path.Clean(file) != strings.TrimSuffix(strings.TrimPrefix(file, "./"), "/"):
		case len(c.args) == 1:
			c.Stdout = name + "\n"
		case len(c.args) == 2 && c.name == "basename" && name != c.args[1]:
			c.Stdout = strings.TrimSuffix(name, c.args[1]) + "\n"
		}
	}
}

func tr(c *call) {
	c.does(effect.Inspect)
	if strings.TrimSpace(c.Stdin) == hole.Number && len(c.args) == 2 && c.args[0] == "-d" {
		c.passes()
	}
}

func seq(c *call) {
	c.does(effect.Inspect)
	if !slices.ContainsFunc(c.args, func(arg string) bool { return !hole.Numeric(arg) }) {
		c.Stdout = hole.Number + "\n"
	}
}
