package program

import (
	"strings"

	"tyba/internal/risk/effect"
)

// native holds the tools for C, C++ and their kin.
func native() table {
	return table{
		"gcc g++ cc c++ clang clang++": compiler,
		"cmake":                        given("--install install", effect.Machine, both(tool(`-ABDGjSTt= -CEP!`), (*call).judgeWords)),
		"scons":                        given("install", effect.Machine, tasks(`-j= -C@ -f!`)),
		"conan":                        verbs(``, table{"install build": conanInstall, "upload": always(effect.Publish), "remove": always(effect.Machine)}),
		"vcpkg":                        verbs(``, table{"install": unusualIf(`install.* [a-z]`, tool(`--triplet=`)), "integrate": always(effect.Machine)}),
		"bear":                         launcher(`--append --output>`),
		"ccache":                       func(c *call) { pick(c.says("-s -sv --show-stats") && len(c.args) == 1, tool(``), launcher(``))(c) },
		"scan-build":                   launcher(`-v -o> --status-bugs`),
		"strip ranlib": func(c *call) {
			c.edit(effect.Write, effect.File, c.strict(`-gsSx -o> --strip-all --strip-debug --strip-unneeded`).operands...)
		},
		`clang-format clang-tidy run-clang-tidy cppcheck cpplint include-what-you-use ctest autoreconf autoconf automake bison flex
			gcov gcovr lcov genhtml llvm-cov llvm-profdata doxygen addr2line c++filt`: tool(``),
	}
}

func compiler(c *call) {
	tool(`LONG -o> -MF> -wrapper! -fplugin! -specs! -B! -Xclang!`)(c)
	for _, arg := range c.args {
		if strings.HasPrefix(arg, "-B") || strings.HasPrefix(arg, "@") {
			c.does(effect.Arbitrary)
		}
	}
}

// conanInstall is ordinary work for the project's own recipe.
func conanInstall(c *call) {
	c.unusual = c.says("--requires --tool-requires") || c.maySay("--update")
	tool(``)(c)
}

// valgrind takes all its values after "=", and runs the first operand.
func valgrind(c *call) {
	a := c.lenient(`STOP --log-file> --xml-file> --callgrind-out-file> --massif-out-file> --log-socket% --xml-socket%`)
	c.launchCommand(a.operands)
}
