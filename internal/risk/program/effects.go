package program

import (
	"path"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/address"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/place"
	"tyba/internal/sensitive"
)

// does records an effect of the command that cannot be granted.
func (c *call) does(kind effect.Kind) { c.note(kind, c.name) }

func (c *call) note(kind effect.Kind, subject string) {
	c.Emit(effect.Effect{Kind: kind, Subject: subject})
}

// grantable records an effect that a grant allows where the command runs in the project.
func (c *call) grantable(kind effect.Kind, g grant.Grant) {
	e := effect.Effect{Kind: kind, Subject: c.name, Grant: g}
	if !g.IsZero() {
		e.Wider = c.wider(kind)
	}
	if !strings.HasPrefix(g.String(), c.name) && (kind == effect.Query || kind == effect.Container || kind == effect.RunProject) {
		e.Member = grant.Parse(c.name)
	}
	if kind == effect.RunProject {
		c.toolRuns++
	}
	if kind == effect.RunProject && !e.Wider.IsZero() {
		c.noteBuilt()
	}
	c.Emit(e)
	if kind != effect.Query && kind != effect.RemoteQuery && kind != effect.Signal && kind != effect.ShowEnv {
		c.workHere()
	}
}

func (c *call) grantableByName(kind effect.Kind) { c.grantable(kind, grant.New(grant.Command, c.name)) }

// launch judges what a launcher starts. If that runs the project's code anyway, the launcher needs no grant of its own.
func (c *call) launch(start func()) {
	before, outer := c.toolRuns, c.launcher
	c.launcher = Name(c.Args[0])
	start()
	c.launcher = outer
	if c.toolRuns == before {
		c.grantableByName(effect.RunProject)
	}
	c.workHere()
}

// launchCommand is [call.launch] for a command line.
func (c *call) launchCommand(words []string) { c.launch(func() { c.Exec(words) }) }

// exceeds records an effect that the command's usual grant leaves out. It has a grant of its own, named with the flag or verb.
func (c *call) exceeds(kind effect.Kind, word string) {
	name := strings.TrimSpace(c.name + " " + word)
	c.Emit(effect.Effect{Kind: kind, Subject: name, Grant: grant.New(grant.Command, name)})
}

func (c *call) workHere() { c.Emit(effect.Effect{Kind: effect.WorkIn, Path: c.Dir}) }

func (c *call) unknownFlag(flag string) {
	name, _, _ := strings.Cut(flag, "=")
	c.note(effect.UnknownFlag, c.name+" "+name)
}

// chdir moves the rest of the call to another directory.
func (c *call) chdir(dir string) { c.Dir = c.Path(dir) }

func (c *call) touch(kind effect.Kind, reach effect.Reach, args ...string) {
	for _, arg := range args {
		if arg != "-" || kind == effect.Delete {
			c.Emit(effect.Effect{Kind: kind, Path: c.Path(arg), Reach: reach})
		}
	}
}

func (c *call) read(args ...string)  { c.touch(effect.Read, effect.File, args...) }
func (c *call) list(args ...string)  { c.touch(effect.List, effect.File, args...) }
func (c *call) write(args ...string) { c.touch(effect.Write, effect.File, args...) }

// search records a look at whole trees, by default the current directory.
func (c *call) search(kind effect.Kind, reach effect.Reach, roots, names []string) {
	for _, root := range orHere(roots) {
		if root != "-" {
			c.searched = c.searched || kind == effect.Read && reach >= effect.Tree && c.View().IsDir(c.Path(root))
			c.Emit(effect.Effect{Kind: kind, Path: c.Path(root), Reach: reach, Names: names})
		}
	}
}

func orHere(paths []string) []string {
	if len(paths) == 0 {
		return []string{"."}
	}
	return paths
}

// mention records the paths and addresses among arguments whose meaning is not known.
func (c *call) mention(args ...string) {
	for _, arg := range args {
		if strings.HasPrefix(arg, "-") || strings.Contains(arg, "=") && !strings.ContainsAny(arg, " \n") {
			if _, value, found := strings.Cut(arg, "="); found && !strings.Contains(arg[:len(arg)-len(value)], "://") {
				arg = value
			} else if strings.HasPrefix(arg, "-") {
				arg = strings.TrimLeft(arg, "-"+letters)
			}
		}
		arg = strings.TrimPrefix(arg, "@")
		switch {
		case arg == "" || strings.Contains(arg, "\n") && !hole.Wild(arg):
		case strings.HasPrefix(arg, "file://") && !strings.Contains(arg, "%"):
			c.touch(effect.Mention, effect.File, strings.TrimPrefix(strings.TrimPrefix(arg, "file://"), "localhost"))
		case address.IsURL(arg):
			if !address.IsLocal(arg) {
				c.note(effect.Remote, address.Host(arg))
			}
		default:
			c.touch(effect.Mention, effect.File, c.View().Expand(arg))
		}
	}
}

// outputs records the paths that flags of the usual names ask a tool to write.
func (c *call) outputs(a arguments) {
	for i, arg := range c.args {
		name, value, attached := strings.Cut(arg, "=")
		if !attached && i+1 < len(c.args) {
			value = c.args[i+1]
		}
		if among(strings.ToLower(name), "-o --out --output --outfile --outdir --out-file --out-dir --output-file --output-dir --outputfile") {
			c.touch(effect.Rewrite, effect.File, c.View().Expand(value))
		}
	}
	if c.says("--write --fix --in-place --autocorrect") || c.says("-w -i format fmt") && among(c.name, "prettier goimports shfmt clang-format autopep8 yapf ruff") ||
		among(c.name, "black isort rustfmt stylua swiftformat") {
		c.touch(effect.Rewrite, effect.File, a.operands...)
	}
}

// execute records that the call runs a script or program file with these arguments.
func (c *call) execute(file string, args []string) {
	if known := c.programs[Name(file)]; known != nil && among(Name(file), "manage.py setup.py artisan rails rake console") {
		c.as(Name(file), args, known)
	} else {
		c.as(Name(file), args, func(script *call) {
			script.judgeWords()
			c.mention(args...)
		})
	}
	runs, script := effect.Effect{Path: c.Path(file), Wider: c.temporaryScript(file, args)}, *c
	script.name, script.args = Name(file), args
	script.runsFile(runs)
	c.toolRuns++
}

// as applies a rule to part of the call under another name.
func (c *call) as(name string, args []string, r rule) {
	inner := *c
	inner.name, inner.args = name, args
	inner.noteCommand()
	r(&inner)
}

func (c *call) exists(file string) bool { return c.View().Exists(c.Path(file)) }

func (c *call) isFile(file string) bool { return c.exists(file) && !c.View().IsDir(c.Path(file)) }

// empty records that a tool clears a directory before it fills it. That loses nothing where the directory is new or a build's own.
func (c *call) empty(dir string) {
	view, p := c.View(), c.Path(c.View().Expand(dir))
	resolved := view.Resolve(p)
	isProduct := sensitive.IsBuildProduct(path.Base(resolved)) && view.Zone(resolved) == place.Project && !view.Vital(resolved)
	if isProduct || !hole.In(p) && !view.Exists(p) {
		c.touch(effect.Rewrite, effect.File, p)
	} else {
		c.touch(effect.Delete, effect.Tree, resolved)
	}
}

// valuesOf returns what follows each of the flags, after "=" or as the next argument, for a program whose other flags are not known.
func (c *call) valuesOf(flags string) (values []string) {
	for i, arg := range c.args {
		name, value, attached := strings.Cut(arg, "=")
		switch {
		case !among(name, flags):
		case attached:
			values = append(values, value)
		case i+1 < len(c.args):
			values = append(values, c.args[i+1])
		}
	}
	return values
}
