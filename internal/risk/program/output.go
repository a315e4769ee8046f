package program

import (
	"slices"
	"strings"

	"tyba/internal/risk/hole"
)

// lists says that the call prints paths below these roots, whose names match one of the globs.
func (c *call) lists(marker string, roots, globs []string) {
	if len(globs) == 0 || slices.ContainsFunc(globs, func(g string) bool { return strings.ContainsAny(g, " \t\n/") }) {
		globs = []string{""}
	}
	roots = orHere(roots)
	if len(roots)*len(globs) > 256 {
		return
	}
	var lines strings.Builder
	for _, root := range roots {
		for _, g := range globs {
			if hole.Many(root) {
				lines.WriteString(root + "\n")
			} else {
				lines.WriteString(hole.List(strings.TrimSuffix(root, "/")+"/", marker, g))
			}
		}
	}
	c.Stdout = lines.String()
}

// passes says that the call prints some of the lines that it is given, unchanged.
func (c *call) passes() { c.relays(c.Stdin) }

// relays says that the call may print this, or nothing. A known text is not passed on, since "$(…)/etc" would be /etc without it.
func (c *call) relays(output string) {
	if hole.Open(output) {
		c.Stdout = output
	}
}

var extensions = lazyRegexp(`^\\\.(\w+|\((\w+\??\|)*\w+\??\))\$$`)

// narrow says that of a listing, only the names come through that a pattern such as \.(c|h)$ matches.
func (c *call) narrow(pattern string) {
	match := extensions().FindStringSubmatch(pattern)
	if match == nil || !hole.Many(c.Stdout) {
		return
	}
	var lines strings.Builder
	for line := range strings.Lines(c.Stdout) {
		if !hole.Many(line) {
			return
		}
		dir, marker, glob, suffix := hole.Listing(line)
		if glob+suffix != "\n" {
			lines.WriteString(line)
			continue
		}
		for extension := range strings.SplitSeq(strings.Trim(match[1], "()"), "|") {
			if extension, optional := strings.CutSuffix(extension, "?"); optional {
				lines.WriteString(hole.List(dir, marker, "*."+extension[:len(extension)-1]))
			}
			lines.WriteString(hole.List(dir, marker, "*."+strings.TrimSuffix(extension, "?")))
		}
	}
	c.Stdout = lines.String()
}

// printsNumbered says so for a search of one file that was asked for nothing but line numbers.
func (c *call) printsNumbered(a arguments, files []string) {
	if a.has("-n") && a.only("-n -m -i -E -F -w -x -e") && len(files) == 1 && !hole.In(files[0]) && !c.View().IsDir(c.Path(files[0])) {
		c.Stdout = hole.Numbered
	}
}

func printsToken(c *call) { c.Stdout = hole.Token + "\n" }
