package program

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/patch"
	"tyba/internal/risk/place"
)

// editors create, change, move and delete files.
func editors() table {
	return table{
		"mkdir":             editor(`-pv -m= --parents --verbose --mode=`),
		"touch":             editor(`-achm -dt= -r& --no-create --date=`),
		"tee":               overwriter(`-aip --append`),
		"truncate":          overwriter(`-c -s= --size=`),
		"mkfifo":            editor(`-m=`),
		"sponge":            overwriter(`-a`),
		"dos2unix unix2dos": editor(`-kq`),
		"mktemp":            mktemp,
		"rm":                rm,
		"rmdir unlink": func(c *call) {
			c.edit(effect.Delete, effect.Entry, c.strict(`-pv --parents --ignore-fail-on-non-empty`).operands...)
		},
		"rimraf del-cli trash": func(c *call) { c.edit(effect.Delete, effect.Tree, c.strict(`-g --glob`).operands...) },
		"shred srm wipe":       both(always(effect.Destroy), func(c *call) { c.touch(effect.Delete, effect.File, c.parse(`-ns=`).operands...) }),
		"cp":                   cp,
		"install":              install,
		"mv":                   mv,
		"ln link":              ln,
		"chmod":                chmod,
		"dd":                   dd,
		"split":                split,
		"csplit rename ed ex vi vim nvim nano emacs": both(always(effect.Arbitrary), func(c *call) { c.mention(c.args...) }),
		"patch":                  patchFiles,
		"apply_patch applypatch": applyPatch,
	}
}

// edit records a change by a program that does nothing else, so that a grant of its name can allow it.
func (c *call) edit(kind effect.Kind, reach effect.Reach, args ...string) {
	c.does(effect.Inspect)
	for _, arg := range args {
		c.Emit(effect.Effect{Kind: kind, Member: grant.Parse(c.name), Path: c.Path(arg), Reach: reach})
	}
}

func editor(s spec) rule {
	return func(c *call) { c.edit(effect.Write, effect.File, c.strict(s).operands...) }
}

// overwriter is an editor that keeps nothing of a file, unless it appends.
func overwriter(s spec) rule {
	return func(c *call) {
		a := c.strict(s)
		c.edit(effect.Write, effect.File, a.operands...)
		if !a.has("-a --append") {
			c.overwrite(a.operands...)
		}
	}
}

func (c *call) overwrite(files ...string) {
	for _, file := range files {
		c.Emit(effect.Effect{Kind: effect.Write, Overwrites: true, Member: grant.Parse(c.name), Path: c.Path(file)})
	}
}

// replace records that a copy or a move takes the place of a file, if there is one or the source is empty.
func (c *call) replace(t transfer) {
	if c.isFile(t.to) || t.from == "/dev/null" {
		c.overwrite(t.to)
	}
}

func mktemp(c *call) {
	a := c.strict(`-dqtu -p= --directory --quiet --dry-run --tmpdir? --suffix=`)
	name, dir := a.operand(0), a.value("-p --tmpdir")
	if dir == "" && (name == "" || a.has("-t --tmpdir")) {
		dir, _ = c.View().Getenv("TMPDIR")
		if dir == "" {
			dir = "/tmp"
		}
	}
	if name == "" {
		name = "tmp."
	}
	// The name is new, so a fixed one that nothing has stands for it.
	file := path.Join(dir, strings.TrimRight(name, "X")+"XXXXXX"+a.value("--suffix"))
	if c.View().Exists(c.Path(file)) || hole.In(file) {
		c.does(effect.UnknownValue)
	}
	c.edit(effect.Write, effect.File, file)
	// If it fails, "$dir/x" is "/x".
	if parent := c.Path(path.Dir(file)); len(a.operands) < 2 && (len(a.operands) == 0 || strings.HasSuffix(name, "XXX") || runtime.GOOS == "darwin") &&
		c.View().IsDir(parent) && (c.Lasts(parent) || c.View().Vital(c.View().Resolve(parent))) {
		c.Stdout = file + "\n"
	}
}

func rm(c *call) {
	a := c.strict(`-dfiIPrRvx --force --recursive --dir --verbose --interactive? --one-file-system --preserve-root --no-preserve-root`)
	if !a.has("-r -R --recursive") {
		c.edit(effect.Delete, effect.Entry, a.operands...)
		return
	}
	c.edit(effect.Delete, effect.Tree, a.operands...)
}

// A transfer is one source of cp, mv or ln, and the path that it ends up at.
type transfer struct{ from, to string }

func (c *call) transfers(a arguments) (transfers []transfer) {
	sources, target := a.operands, a.value("-t --target-directory")
	into := target != ""
	if !into {
		if len(sources) < 2 {
			return []transfer{{a.operand(0), path.Base(a.operand(0))}}
		}
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
		into = len(sources) > 1 || strings.HasSuffix(target, "/") || hole.Many(sources[0])
	}
	for _, source := range sources {
		inside := target + "/" + path.Base(source)
		switch isDir := c.View().IsDir(c.Path(target)); {
		case into, isDir && !a.has("-T --no-target-directory -n -h"):
			transfers = append(transfers, transfer{source, inside})
		case isDir, c.madeDirectory(target):
			transfers = append(transfers, transfer{source, inside}, transfer{source, target})
		default:
			transfers = append(transfers, transfer{source, target})
		}
		// BSD copies the contents of "dir/" into the target itself.
		if c.name == "cp" && strings.HasSuffix(source, "/") {
			transfers = append(transfers, transfer{source, target})
		}
	}
	return transfers
}

// madeDirectory reports whether a path that is not there could be a directory by the time that the command runs.
func (c *call) madeDirectory(target string) bool {
	return !c.View().Exists(c.Path(target)) && !strings.Contains(strings.TrimLeft(path.Base(target), "."), ".")
}

// reachOf returns Tree unless a path is known to be a plain file.
func (c *call) reachOf(arg string) effect.Reach {
	if p := c.Path(arg); c.View().Exists(p) && !c.View().IsDir(p) || !c.View().Exists(p) && path.Ext(arg) != "" {
		return effect.File
	}
	return effect.Tree
}

func (c *call) alias(name, source string) {
	c.Emit(effect.Effect{Kind: effect.Alias, Path: c.Path(name), Source: source})
}

func cp(c *call) {
	a := c.strict(`-acdfHiLlnPpRrsTuvX -t= --archive --force --recursive --no-clobber --update? --verbose --preserve? --no-preserve=
		--dereference --no-dereference --link --symbolic-link --reflink? --no-target-directory --target-directory=`)
	if a.has("-l -s --link --symbolic-link") {
		c.link(a, a.has("-s --symbolic-link"))
		return
	}
	for _, t := range c.transfers(a) {
		reach := effect.File
		if a.has("-a -r -R --archive --recursive") {
			reach = c.reachOf(t.from)
		}
		c.edit(effect.Write, reach, t.to)
		c.replace(t)
		if reach == effect.Tree && a.has("-L --dereference -r") {
			reach = effect.Links
		}
		c.touch(effect.Read, reach, t.from)
		if a.has("-a -d -P -r -R --archive --recursive --no-dereference") {
			c.Emit(effect.Effect{Kind: effect.Copy, Path: c.Path(t.to), Source: c.Path(t.from)})
		}
	}
}

func install(c *call) {
	a := c.strict(`-cCdDpTv -gmot= --directory --mode= --owner= --group= --target-directory=`)
	if mode := a.value("-m --mode"); a.has("-g -o --owner --group") || mode != "" && !ordinaryMode(mode) {
		c.does(effect.Privilege)
	}
	if a.has("-d --directory") {
		c.edit(effect.Write, effect.File, a.operands...)
		return
	}
	for _, t := range c.transfers(a) {
		c.read(t.from)
		c.edit(effect.Write, effect.File, t.to)
		c.replace(t)
	}
}

func mv(c *call) {
	a := c.strict(`-fhinTuv -t= --force --no-clobber --update? --verbose --no-target-directory --target-directory=`)
	view := c.View()
	for _, t := range c.transfers(a) {
		reach, kind := c.reachOf(t.from), effect.Write
		// What leaves the project is lost to it.
		if view.Zone(view.Resolve(c.Path(t.to))) != place.Project {
			kind = effect.Delete
		}
		c.edit(kind, reach, t.from)
		c.edit(effect.Write, reach, t.to)
		c.replace(t)
		c.Emit(effect.Effect{Kind: effect.Copy, Path: c.Path(t.to), Source: c.Path(t.from)})
	}
}

func ln(c *call) {
	a := c.strict(`-fFhinrsTv -t= --symbolic --force --no-dereference --relative --verbose --no-target-directory --target-directory=`)
	c.link(a, a.has("-s --symbolic") && !a.has("-r --relative"))
}

// link counts as writing what the link leads to. A symbolic one is relative to its own directory.
func (c *call) link(a arguments, symbolic bool) {
	for _, t := range c.transfers(a) {
		source := c.Path(t.from)
		if symbolic && !hole.Wild(t.from) {
			dir, _ := path.Split(c.Path(t.to))
			source = place.Join(dir, t.from)
		}
		c.edit(effect.Write, effect.Entry, t.to)
		c.edit(effect.Write, effect.File, source)
		c.alias(t.to, source)
	}
}

var safeMode = lazyRegexp(`^(0?[4-7][0-7][0145]|([ugoa]*[+-][xX]+|[ug]+[+=-][rwxX]+|[ugoa]*\+[rxX]+|[go]+-[rwx]+|a?-w)(,|$))+$`)

// ordinaryMode reports whether a mode leaves a file its owner's to change, and gives no special rights.
func ordinaryMode(mode string) bool { return safeMode().MatchString(mode) }

func chmod(c *call) {
	at := slices.IndexFunc(c.args, func(arg string) bool { return !among(arg, "-v -f -c --") })
	if at < 0 || !ordinaryMode(c.args[at]) {
		c.does(effect.Privilege)
	}
	c.args = c.args[at+1:]
	a := c.strict(`-cfvR --recursive`)
	if a.has("-R --recursive") {
		c.does(effect.Privilege)
	}
	c.edit(effect.Write, effect.File, a.operands...)
}

func split(c *call) {
	a := c.strict(`-d -abClnt= --bytes= --lines= --number= --numeric-suffixes? --filter!`)
	c.read(a.operands[:min(1, len(a.operands))]...)
	c.write(append(a.from(1), "x")[0] + hole.Token)
}

func dd(c *call) {
	c.does(effect.Inspect)
	for _, arg := range c.args {
		switch name, value, _ := strings.Cut(arg, "="); {
		case name == "if":
			c.read(c.View().Expand(value))
		case name == "of":
			c.Emit(effect.Effect{Kind: effect.Write, Overwrites: true, Path: c.Path(c.View().Expand(value))})
		case !among(name, "bs ibs obs count skip seek conv status iflag oflag"):
			c.unknownFlag(name)
		}
	}
}

func patchFiles(c *call) {
	a := c.strict(`-EfflNRstu -Fp= -d@ -i< -o> --dry-run --forward --reverse --silent --batch --strip= --directory@ --input< --no-backup-if-mismatch`)
	c.read(a.from(1)...)
	if len(a.operands) > 0 {
		c.write(a.operand(0))
	}
	if a.has("-R --reverse") && !a.has("--dry-run") {
		c.reversesDiff()
	}
	c.applyDiff(append(a.values("-i --input"), a.from(1)...), a.value("-p --strip"))
}

// applyDiff records the files that a unified diff changes, which is in these files or else the command's input. One that cannot be read could change any.
func (c *call) applyDiff(sources []string, strip string) {
	diff := c.Stdin
	if len(sources) > 0 && sources[0] != "-" {
		diff = hole.Any
		if texts, known := c.Texts(sources[0]); known && len(texts) == 1 && len(sources) == 1 && c.toolRuns == 0 {
			diff = texts[0]
		}
	}
	files, plain := patch.Unified(diff, strip == "1")
	if !plain || hole.In(diff) || !among(strip, "0 1") {
		c.does(effect.UnknownFiles)
		c.touch(effect.Write, effect.File, ".")
	}
	c.write(files...)
}

func applyPatch(c *call) {
	text := c.Stdin
	if len(c.args) > 0 {
		text = c.args[0]
	}
	changes := patch.Codex(text)
	if len(changes) == 0 || hole.In(text) {
		c.does(effect.UnknownFiles)
	}
	for _, change := range changes {
		c.touch(change.Kind, change.Reach, change.Path)
	}
}
