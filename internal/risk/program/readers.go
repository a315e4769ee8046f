package program

import (
	"path"
	"slices"
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// readers are the GNU and BSD tools that print files or facts about them.
func readers() table {
	return table{
		"cat":       cat,
		"head tail": excerpt,
		"wc":        wc,
		"sort":      sortLines,
		"uniq": both(converter(`-cdDiuz -fsw= --count --repeated --unique --ignore-case --skip-fields= --skip-chars= --check-chars=`),
			func(c *call) {
				if len(c.args) == 0 {
					c.passes()
				}
			}),
		"nl":              reader(`-p -bdfhilnsvw= --body-numbering= --number-format= --number-width= --number-separator= --starting-line-number=`),
		"tac":             reader(`-br -s=`),
		"rev tsort":       reader(``),
		"cut":             cut,
		"paste":           reader(`-sz -d= --serial --delimiters=`),
		"join":            reader(`-i -12aejotv= --header --nocheck-order`),
		"comm":            reader(`-123iz --total --nocheck-order --output-delimiter=`),
		"cmp":             reader(`-bls -in= --silent --quiet --verbose --bytes=`),
		"column":          reader(`-etxnJ -cosNR= --table --separator= --output-separator=`),
		"fold":            reader(`NUM -bs -w= --spaces --width=`),
		"fmt":             reader(`NUM -csu -w= --width=`),
		"expand unexpand": reader(`NUM -ai -t= --tabs=`),
		"shuf":            reader(`-erz -in= -o> --head-count= --output>`),
		"od":              reader(`-abcdfilosvx -AjNt= -w? --format= --address-radix=`),
		"hexdump hd":      reader(`-bcCdovx -ens=`),
		"xxd":             xxd,
		"strings":         both(reader(`NUM -afo -ent= --all --bytes=`), noPrefixed("@")),
		"nm otool size":   both(reader(`-aACDghlLmnoprStuUv --demangle --defined-only --dynamic`), noPrefixed("@")),
		"objdump readelf": both(reader(`-aCdDefhlnprsStTVWx --demangle --wide --no-show-raw-insn`), noPrefixed("@")),
		"base64 base32":   reader(`-dD -bw= -i< -o> --decode --wrap=`),
		"iconv":           reader(`-cs -ft= -o> --from-code= --to-code=`),
		"file":            reader(`-bhiIkLNz --brief --mime --mime-type --mime-encoding --dereference`),
		"bat batcat":      reader(`-Anp -lr= --plain --number --language= --line-range= --style= --color= --no-pager`),
		"less more":       both(reader(`-FiNrRSX`), noPrefixed("+")),
		"md5":             reader(`-qr -s=`),
		"md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum cksum sum": reader(`-btz -a= --tag --binary --algorithm=`),
		"diff":      diff,
		"sdiff":     reader(`-bBilstW -w= --suppress-common-lines --width=`),
		"pr":        reader(`NUM -dmtT -n? -hlw=`),
		"pdfinfo":   reader(`LONG -meta -box -f= -l=`),
		"pdftotext": pdfToText,
		"plutil": func(c *call) {
			pick(len(c.args) > 0 && among(c.args[0], "-p -lint"), reader(`LONG -p -lint -s`), tool(`LONG -o>`))(c)
		},

		"ls":                ls,
		"eza exa":           both(lister(effect.Tree, `-1aAdDFghlrRT -ILs= --all --long --tree --level= --git-ignore --icons? --sort=`), listsHere),
		"tree":              tree,
		"stat":              lister(effect.File, `-FlLnqrsx -cf= -t --format= --printf= --terse --dereference`),
		"du":                both(lister(effect.Entry, `-0aAbcghkmsSx -BdIt= --all --apparent-size --human-readable --summarize --total --max-depth= --exclude= --si --bytes --block-size= --threshold= --inodes --one-file-system`), listsHere),
		"readlink realpath": both(lister(effect.File, `-efmnqsLP --canonicalize --relative-to= --no-symlinks`), printsResolved),
		"cloc tokei scc": func(c *call) {
			c.search(effect.Read, effect.Tree, c.strict(`--quiet --by-file --files --exclude= --exclude-dir= --sort=`).operands, nil)
		},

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

func cat(c *call) {
	a := c.strict(`-AbeEnstTuv --number --number-nonblank --show-all --show-ends --show-tabs --show-nonprinting --squeeze-blank`)
	if c.readOperands(a); len(c.args) == 0 {
		c.Stdout = c.Stdin
	}
}

func excerpt(c *call) {
	a := c.strict(`NUM -fFqrvz -cns= --bytes= --lines= --quiet --silent --verbose --follow? --retry --pid=`)
	a.operands = slices.DeleteFunc(a.operands, func(operand string) bool {
		return strings.HasPrefix(operand, "+") && hole.Numeric(operand[1:]) && !c.View().Exists(c.Path(operand))
	})
	if c.readOperands(a); len(a.operands) == 0 && a.only("-n --lines") {
		c.passes()
	}
	if strings.HasSuffix(c.Stdin, "\n") && strings.Count(c.Stdin, "\n") == 1 && !hole.In(c.Stdin) && slices.Contains([]string{"-1", "-n1", "-n 1"}, strings.Join(c.args, " ")) {
		c.Stdout = c.Stdin
	}
}

func cut(c *call) {
	a := c.strict(`-nswz -bcdf= --bytes= --characters= --delimiter= --fields= --complement --only-delimited --output-delimiter=`)
	if c.readOperands(a); c.Stdin == hole.Numbered && len(a.operands) == 0 && a.only("-d -f") && a.value("-d") == ":" && slices.Equal(a.values("-f"), []string{"1"}) {
		c.Stdout = hole.Number + "\n"
	}
}

func xxd(c *call) {
	for len(c.args) > 0 && len(c.args[0]) > 2 && among(c.args[0][:2], "-c -g -l -o -s") && hole.Numeric(c.args[0][2:]) {
		c.args = c.args[1:]
	}
	converter(`LONG STOP -a -b -C -e -E -i -p -ps -r -u -c= -g= -l= -o= -s= -plain -cols= -len=`)(c)
}

// pdfToText writes beside its input unless it is told where.
func pdfToText(c *call) {
	a := c.strict(`LONG -layout -raw -nopgbrk -q -f= -l= -enc=`)
	if c.write(a.from(1)...); len(a.operands) < 2 || hole.In(a.operand(0)) {
		c.write(strings.TrimSuffix(a.operand(0), ".pdf") + ".txt")
	}
	a.operands = a.operands[:min(1, len(a.operands))]
	c.readOperands(a)
}

func wc(c *call) {
	a := c.strict(`-clLmw --bytes --chars --lines --words --max-line-length --total=`)
	if c.readOperands(a); len(a.operands) == 0 && len(a.options) == 1 {
		c.Stdout = hole.Number + "\n"
	}
}

func sortLines(c *call) {
	a := c.strict(`-bcCdfghiMmnRrsuVz -kSt= -oT> --output> --reverse --unique --numeric-sort --human-numeric-sort --version-sort
		--general-numeric-sort --ignore-case --stable --check? --key= --field-separator= --zero-terminated --compress-program!`)
	if c.readOperands(a); len(a.operands) == 0 {
		c.passes()
	}
}

func diff(c *call) {
	a := c.strict(`NUM -abBcdeEiNpqrstTuwyZ -CFILUWx= -X< --brief --recursive --unified? --context? --color? --side-by-side --new-file
		--ignore-all-space --ignore-space-change --ignore-blank-lines --ignore-case --strip-trailing-cr --suppress-common-lines
		--exclude= --label= --width= --text --report-identical-files --no-dereference --minimal --show-c-function --expand-tabs
		--ignore-trailing-space --ignore-matching-lines= --left-column --line-format= --old-line-format= --new-line-format=
		--unchanged-line-format= --changed-group-format= --unchanged-group-format=`)
	c.does(effect.Inspect)
	c.touch(effect.Read, effect.Links, a.operands...)
}

// noPrefixed notices operands that are no files: binutils' @file of further arguments, or a pager's +command.
func noPrefixed(prefix string) rule {
	return func(c *call) {
		if at := slices.IndexFunc(c.args, func(arg string) bool { return strings.HasPrefix(arg, prefix) }); at >= 0 {
			c.unknownFlag(c.args[at])
		}
	}
}

func ls(c *call) {
	a := c.strict(`-1@aAbBcCdeFfgGhHiklLmnNoOpqQrRsStTuUvxX -Iw= --all --almost-all --human-readable --recursive --reverse
		--directory --classify --inode --size --color? --sort= --time= --time-style= --full-time --group-directories-first --ignore= --hide= --si --block-size= --dereference --no-group --numeric-uid-gid`)
	reach := effect.File
	if a.has("-R --recursive") {
		if reach = effect.Tree; a.has("-L") {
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
