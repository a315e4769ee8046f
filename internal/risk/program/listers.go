package program

import (
	"path"
	"slices"
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// listers are the tools that look at names, sizes and dates.
func listers() table {
	return table{
		"ls":                ls,
		"eza exa":           both(lister(effect.Tree, `-1aAdDFghlrRT -ILs= --all --long --tree --level= --git-ignore --icons? --sort=`), listsHere),
		"tree":              tree,
		"stat":              lister(effect.File, `-FlLnqrsx -cf= -t --format= --printf= --terse --dereference`),
		"du":                both(lister(effect.Entry, `-0aAbcghkmsSx -BdIt= --all --apparent-size --human-readable --summarize --total --max-depth= --exclude= --si --bytes --block-size= --threshold= --inodes --one-file-system`), listsHere),
		"readlink realpath": both(lister(effect.File, `-efmnqsLP --canonicalize --relative-to= --no-symlinks`), printsResolved),
		"cloc tokei scc": func(c *call) {
			c.search(effect.Read, effect.Tree, c.strict(`--quiet --by-file --files --exclude= --exclude-dir= --sort=`).operands, nil)
		},
	}
}

func ls(c *call) {
	a := c.strict(`-1@aAbBcCdeFfgGhHiklLmnNoOpqQrRsStTuUvxX -Iw= --all --almost-all --human-readable --recursive --reverse
		--directory --classify --inode --size --color? --sort= --time= --time-style= --full-time --group-directories-first --ignore= --hide= --si --block-size= --dereference --no-group --numeric-uid-gid`)
	reach := effect.File
	if a.has("-R --recursive") {
		reach = effect.Tree
		if a.has("-L") {
			reach = effect.Links
		}
	}
	c.search(effect.List, reach, a.operands, nil)
	switch {
	case !a.only("-1 -t -r -d -S"):
	case len(a.operands) == 0:
		c.lists(hole.Listed, nil, nil)
	case a.has("-t -S") && c.alike(a.operands):
		// As a listing it can pass through head, which is how the newest file is picked.
		c.lists(hole.Listed, []string{path.Dir(a.operand(0))}, []string{"*" + path.Ext(a.operand(0))})
	case !slices.ContainsFunc(a.operands, func(p string) bool { return !c.Lasts(p) || !a.has("-d") && c.View().IsDir(c.Path(p)) }):
		c.Stdout = strings.Join(a.operands, "\n") + "\n"
	case len(a.operands) == 1 && !a.has("-d") && c.Lasts(a.operand(0)) && c.View().HasPlainNames(c.Path(a.operand(0))):
		c.Stdout = hole.List("./", hole.Listed, "")
	}
}

// alike reports whether paths are ordinary files of one directory, with one extension.
func (c *call) alike(files []string) bool {
	dir, extension := path.Dir(files[0]), path.Ext(files[0])
	return extension != "" && !slices.ContainsFunc(files, func(file string) bool {
		return hole.In(file) || strings.Contains(file, "..") || path.Dir(file) != dir || path.Ext(file) != extension ||
			c.View().IsDir(c.Path(file)) || c.View().Secret(c.View().Resolve(c.Path(file)))
	})
}

func tree(c *call) {
	a := c.strict(`-aACdDfFghiJnpqrsStuvx -ILP= -o> --dirsfirst --noreport --prune --gitignore --du --charset= --filelimit= --matchdirs`)
	c.search(effect.List, effect.Tree, a.operands, nil)
}

// listsHere covers the programs that look at the current directory when given none.
func listsHere(c *call) {
	if !slices.ContainsFunc(c.args, func(arg string) bool { return strings.Contains(arg, "/") && arg[0] != '-' }) {
		c.list(".")
	}
}

func printsResolved(c *call) {
	if len(c.args) == 1 && c.name == "realpath" || len(c.args) == 2 && c.args[0] == "-f" {
		if target := c.Path(c.args[len(c.args)-1]); c.Lasts(target) {
			c.Stdout = c.View().Resolve(target) + "\n"
		}
	}
}
