package program

import (
	"regexp"
	"strings"
	"sync"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// filters are the readers that have a language of their own.
func filters() table {
	return table{
		"sed gsed":           sed,
		"awk gawk mawk nawk": awk,
		"jq gojq jaq":        jq,
		"yq":                 yq,
		"xmllint":            reader(`LONG -noout -format -nonet -html -recover -noblanks -nowarning -xpath= -encode= -output> -o>`),
	}
}

var (
	jqEnv    = lazyRegexp(`(^|[^.\w"$])env\b\s*([^:\s]|$)|\$\s*ENV\b`)
	jqImport = lazyRegexp(`(^|[^.\w"$])((import|include)\s*["#@]|modulemeta\b)`)
	yqBeyond = lazyRegexp(`(^|[^.\w"$])(load\w*|\w*_?load|strenv|envsubst|eval|system|split_?[dD]oc)\b`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func jq(c *call) {
	var rest []string
	for i := 0; i < len(c.args); i++ {
		switch arg := c.args[i]; {
		case among(arg, "--arg --argjson") && i+2 < len(c.args):
			i += 2
		case among(arg, "--slurpfile --rawfile") && i+2 < len(c.args):
			i += 2
			c.read(c.args[i])
		default:
			rest = append(rest, arg)
		}
	}
	c.args = rest
	a := c.strict(`-acCejMnrRsS --raw-output --raw-output0 --join-output --compact-output --slurp --raw-input --null-input --sort-keys
		--exit-status --ascii-output --color-output --monochrome-output --tab --indent= --stream --seq --unbuffered --args --jsonargs`)
	c.jqFilter(a.operand(0))
	c.read(a.from(1)...)
}

// jqFilter records what a jq program reads besides its input.
func (c *call) jqFilter(filter string) {
	c.does(effect.Inspect)
	if hole.Wild(filter) || hole.Many(filter) || jqImport().MatchString(filter) {
		c.does(effect.UnknownValue)
	}
	if !jqEnv().MatchString(filter) {
		return
	}
	c.grantable(effect.ShowEnv, grant.New(grant.Environment))
	c.namesSecrets(filter)
}

func yq(c *call) {
	if len(c.args) > 0 && among(c.args[0], "e eval ea eval-all") {
		c.args = c.args[1:]
	}
	a := c.strict(`-CeijMnNPry -Iop= --inplace --in-place --prettyPrint --no-colors --no-doc --null-input --exit-status --output-format= --input-format= --indent=`)
	c.jqFilter(a.operand(0))
	if yqBeyond().MatchString(a.operand(0)) {
		c.does(effect.Arbitrary)
	}
	files := a.from(1)
	if first := a.operand(0); c.isFile(first) || !strings.ContainsAny(first, " |[") && strings.Contains(first, "/") {
		files = a.operands // the expression may be left out
	}
	c.read(files...)
	if a.has("-i --inplace --in-place") {
		c.write(files...)
	}
}
