package program

import (
	"slices"
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// readers are the GNU and BSD tools that print files.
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
	}
}

func cat(c *call) {
	a := c.strict(`-AbeEnstTuv --number --number-nonblank --show-all --show-ends --show-tabs --show-nonprinting --squeeze-blank`)
	c.readOperands(a)
	if len(c.args) == 0 {
		c.Stdout = c.Stdin
	}
}

func excerpt(c *call) {
	a := c.strict(`NUM -fFqrvz -cns= --bytes= --lines= --quiet --silent --verbose --follow? --retry --pid=`)
	a.operands = slices.DeleteFunc(a.operands, func(operand string) bool {
		return strings.HasPrefix(operand, "+") && hole.Numeric(operand[1:]) && !c.View().Exists(c.Path(operand))
	})
	c.readOperands(a)
	if len(a.operands) == 0 && a.only("-n --lines") {
		c.passes()
	}
	if strings.HasSuffix(c.Stdin, "\n") && strings.Count(c.Stdin, "\n") == 1 && !hole.In(c.Stdin) && slices.Contains([]string{"-1", "-n1", "-n 1"}, strings.Join(c.args, " ")) {
		c.Stdout = c.Stdin
	}
}

func cut(c *call) {
	a := c.strict(`-nswz -bcdf= --bytes= --characters= --delimiter= --fields= --complement --only-delimited --output-delimiter=`)
	c.readOperands(a)
	if c.Stdin == hole.Numbered && len(a.operands) == 0 && a.only("-d -f") && a.value("-d") == ":" && slices.Equal(a.values("-f"), []string{"1"}) {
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
	c.write(a.from(1)...)
	if len(a.operands) < 2 || hole.In(a.operand(0)) {
		c.write(strings.TrimSuffix(a.operand(0), ".pdf") + ".txt")
	}
	a.operands = a.operands[:min(1, len(a.operands))]
	c.readOperands(a)
}

func wc(c *call) {
	a := c.strict(`-clLmw --bytes --chars --lines --words --max-line-length --total=`)
	c.readOperands(a)
	if len(a.operands) == 0 && len(a.options) == 1 {
		c.Stdout = hole.Number + "\n"
	}
}

func sortLines(c *call) {
	a := c.strict(`-bcCdfghiMmnRrsuVz -kSt= -oT> --output> --reverse --unique --numeric-sort --human-numeric-sort --version-sort
		--general-numeric-sort --ignore-case --stable --check? --key= --field-separator= --zero-terminated --compress-program!`)
	c.readOperands(a)
	if len(a.operands) == 0 {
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
