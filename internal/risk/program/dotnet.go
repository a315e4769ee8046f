package program

import (
	"strings"

	"tyba/internal/risk/effect"
)

func dotnet() table {
	return table{
		"dotnet": buildTool(table{
			"nuget": unless(`(list source|locals [\w-]+ --list)`, always(effect.Publish)),
			"tool": unless(`(list|search)`+operands+`(?: -g| --global| --local)?`,
				given("-g --global", effect.Machine, unusualIf(` (install|update|uninstall|exec)\b`, tool(``)))),
			// These join the project's own parts, unless they name a package.
			"add remove sln":         unusualIf(` package\b`, tool(``)),
			"user-secrets dev-certs": always(effect.Credentials),
			// It fills a directory, unless a profile or a target sends that somewhere.
			"publish": func(c *call) {
				pick(sendsBuild().MatchString(strings.Join(c.args, " ")), always(effect.Publish), tool(``))(c)
			},
			"fsi": opaque,
			"ef":  migrations,
		}),
		"msbuild MSBuild":           chosenBy("-t /t -target --target", "", tool(`LONG`)),
		"nuget":                     verbs(``, table{"restore pack": tool(``), "push delete": always(effect.Publish), "setapikey": always(effect.Credentials)}),
		"reportgenerator csharpier": tool(``),
	}
}

var sendsBuild = lazyRegexp(`(?i)publish(profile|container|url)|deploy|registry`)
