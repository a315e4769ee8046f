package program

import (
	"path/filepath"
	"slices"
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/place"
)

func archivers() table {
	return table{
		"tar gtar bsdtar":                tar,
		"unzip":                          unzip,
		"zip":                            zip,
		"zipinfo":                        reader(`-1hlmst`),
		"zcat gzcat bzcat xzcat zstdcat": reader(`-f`),
		"gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd": compressor,
		"7z 7za unrar cpio jar":                         otherArchiver,
		"ar":                                            ar,
	}
}

func otherArchiver(c *call) {
	unpacks := both(always(effect.UnknownFiles), func(c *call) { c.mention(c.args...) })
	pick(len(c.args) == 2, looking("l t tf -tf tvf", unpacks), unpacks)(c)
}

func tar(c *call) {
	if len(c.args) > 0 && !strings.HasPrefix(c.args[0], "-") {
		c.args = dashed(c.args)
	}
	a := c.strict(`-acjJkmOprtuvxzh -fC= -X< -IF! --create --list --extract --get --append --update --file= --directory= --gzip --bzip2
		--xz --zstd --verbose --to-stdout --exclude= --exclude-vcs --strip-components= --wildcards --no-same-owner --dereference
		--to-command! --use-compress-program! --checkpoint-action! --rsh-command! --info-script!`)
	c.does(effect.Inspect)
	creates := a.has("-c -r -u --create --append --update")
	for _, archive := range a.values("-f --file") {
		switch before, _, found := strings.Cut(archive, ":"); {
		case found && !strings.Contains(before, "/"):
			c.does(effect.Network)
		case creates:
			c.write(archive)
		default:
			c.read(archive)
		}
	}
	if creates && among("_"+a.value("-f --file"), "_ _- _/dev/stdout") {
		c.unknownFlag("-c -") // it prints whole trees, with the secrets in them
	}
	dirs := a.values("-C --directory")
	if creates && len(dirs) > 0 && a.options[len(a.options)-1].late {
		c.touch(effect.Read, effect.Tree, a.operands...) // -C applies only to the operands after it
	}
	for _, dir := range dirs {
		c.chdir(dir)
	}
	switch {
	case creates && a.has("-h --dereference"):
		c.touch(effect.Read, effect.Links, a.operands...)
	case creates:
		c.touch(effect.Read, effect.Tree, a.operands...)
	case a.leading().has("-O --to-stdout"):
		c.read(a.operands...)
	case a.has("-x --extract --get"):
		c.unpack(".")
	}
}

// dashed rewrites tar's old style, "czf a.tgz", in which values follow all the letters.
func dashed(args []string) (rewritten []string) {
	rest := args[1:]
	for _, letter := range args[0] {
		rewritten = append(rewritten, "-"+string(letter))
		if strings.ContainsRune("fCXIF", letter) && len(rest) > 0 {
			rewritten, rest = append(rewritten, rest[0]), rest[1:]
		}
	}
	return append(rewritten, rest...)
}

// unpack records that files and links which are not known appear in a directory.
func (c *call) unpack(dir string) {
	c.write(dir)
	if c.View().Zone(c.View().Resolve(c.Path(dir))) != place.Temp {
		c.does(effect.UnknownFiles)
	} else {
		c.alias(dir, hole.Any)
	}
	if c.archivedTree && c.View().Resolve(c.Path(dir)) == filepath.ToSlash(c.repository().Root) && c.repository().GitDir != "" {
		c.discard(effect.Changes, nil)
	}
}

func unzip(c *call) {
	a := c.strict(`-1cjlnopqtvZ -dx=`)
	c.read(a.operand(0))
	switch {
	case a.leading().has("-p -c"):
		c.read(a.from(1)...)
	case a.leading().has("-l -t -v -Z") && a.only("-l -t -v -Z -1 -q"):
	default:
		c.unpack(orHere(a.values("-d"))[0])
	}
}

func zip(c *call) {
	a := c.strict(`NUM -jqruvXy -x=`)
	c.write(a.operand(0))
	c.touch(effect.Read, effect.Links, a.from(1)...)
}

func compressor(c *call) {
	a := c.strict(`NUM -cdfklnqtv -T= -o> --stdout --decompress --keep --force --list --test --quiet --best --fast`)
	c.readOperands(a)
	if a.has("-c -l -t --stdout --list --test") {
		return
	}
	for _, file := range a.operands {
		c.write(file)
		if dot := strings.LastIndexByte(file, '.'); dot > 0 && among(file[dot:], ".gz .bz2 .xz .zst") {
			c.write(file[:dot])
		}
	}
}

// ar is an editor where it only puts object files into a library.
func ar(c *call) {
	if len(c.args) < 2 || strings.Trim(c.args[0], "-cqrsuvDU") != "" || slices.ContainsFunc(c.args[1:], func(arg string) bool { return strings.IndexAny(arg, "-@") == 0 }) {
		otherArchiver(c)
		return
	}
	c.edit(effect.Write, effect.File, c.args[1])
	c.read(c.args[2:]...)
}
