package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/address"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/place"
	"tyba/internal/risk/screen"
)

// languageOf returns the language of an interpreter's scripts, or nil if tyba cannot screen it.
func languageOf(program string) *screen.Language {
	switch program, _, _ = strings.Cut(program, " "); program {
	case "python", "pypy", "py", "uv":
		return screen.Python
	case "node", "tsx", "ts-node", "vite-node", "esno", "bun", "deno":
		return screen.JavaScript
	case "ruby":
		return screen.Ruby
	case "perl":
		return screen.Perl
	case "php":
		return screen.PHP
	case "nix":
		return screen.Nix
	case "lua", "luajit":
		return screen.Lua
	}
	return nil
}

// inline records that the call runs a script that is an argument or its input.
func (c *call) inline(subject, text string, args []string) {
	c.Emit(effect.Effect{Kind: effect.Arbitrary, Subject: subject, Wider: c.screen(text, c.Dir, args)})
}

// temporaryScript returns the grant `scripts` if a file is in the temp directory and all that it may hold passes the screen.
func (c *call) temporaryScript(file string, args []string) (wider grant.Grant) {
	if !c.isTemporary(file) {
		return grant.Grant{}
	}
	texts, known := c.Texts(file)
	if !known {
		return grant.Grant{}
	}
	for _, text := range texts {
		if among(c.name, "sh bash zsh") && (c.name != "sh" || !bashisms().MatchString(text)) {
			c.Script(text, append([]string{file}, args...)) // a shell's script needs no screen, since it can be judged
		} else if c.screen(text, path.Dir(c.View().Resolve(c.Path(file))), args).IsZero() {
			return grant.Grant{}
		}
	}
	return grant.New(grant.Scripts)
}

var shebang = lazyRegexp(`^#! ?(?:/usr)?/bin/(?:env )?([\w.]+)(?: -[euxw]+)?\n`)

// temporaryProgram is [call.temporaryScript] for a file that is run by itself, and names its interpreter.
func (c *call) temporaryProgram(file string) (wider grant.Grant) {
	if !c.isTemporary(file) {
		return grant.Grant{}
	}
	texts, _ := c.Texts(file)
	if len(texts) != 1 || !shebang().MatchString(texts[0]) {
		return grant.Grant{}
	}
	inner := *c
	inner.name = Name(shebang().FindStringSubmatch(texts[0])[1])
	return inner.temporaryScript(file, c.args)
}

func (c *call) isTemporary(file string) bool {
	zone := c.View().Zone(c.View().Resolve(c.Path(file)))
	return zone == place.Temp || zone == place.Scratch
}

// screen returns the grant `scripts` if a text shows no harm, and records the paths that it names. The script finds modules in home.
func (c *call) screen(text, home string, args []string) grant.Grant {
	const maxScript = 256 << 10
	language := languageOf(c.name)
	if language == nil || hole.Vague(text) || strings.TrimSpace(text) == "" || len(text) > maxScript || !c.Spend(len(text)) {
		return grant.Grant{}
	}
	report := language.Screen(hole.Fill(text, "0"))
	harm := cmp.Or(report.Harm, c.unseenModule(language, text, home))
	if harm != "" {
		c.note(effect.RiskyScript, harm)
		return grant.Grant{}
	}
	for _, word := range c.pathsAmong(slices.Concat(report.Literals, args)) {
		c.guessUse(c.Path(c.View().Expand(word)), report)
	}
	c.workHere()
	return grant.New(grant.Scripts)
}

// guessUse records all that a script may do to a path that it names.
func (c *call) guessUse(named string, report screen.Report) {
	reach := effect.File
	if c.View().IsDir(named) {
		reach = effect.Tree
	}
	c.Emit(effect.Effect{Kind: effect.Read, Path: named, Reach: reach, Guessed: true})
	if report.Writes {
		c.Emit(effect.Effect{Kind: effect.Write, Path: named, Reach: reach, Guessed: true})
	}
	if report.Deletes {
		c.Emit(effect.Effect{Kind: effect.Delete, Path: named, Reach: effect.Entry, Guessed: true})
	}
}

var (
	pathLike   = lazyRegexp(`^[\w.~/@+{}*-]*(/|\.\w)[\w./@+{}*-]*$|^~|^\.\.$`)
	moduleName = lazyRegexp(`\b(?:import|from|require\w*|use|dofile|include)\b[\s("']*(?:\./)?([\w./-]+)`)
)

// pathsAmong expands globs, and leaves out prose, patterns and the separators that scripts split text at.
func (c *call) pathsAmong(words []string) (found []string) {
	const maxMatches = 200
	for _, word := range words {
		isSeparator := strings.Trim(word, "/") == "" || word == "." || word == "./"
		if isSeparator || address.IsURL(word) || !pathLike().MatchString(word) && !hole.In(word) && !c.exists(word) {
			continue
		}
		found = append(found, word)
		if strings.Contains(word, "*") && !strings.Contains(word, "**") && strings.Trim(word, ".*") != "" {
			matches := c.View().Glob(c.Dir, c.View().Expand(word))
			found = append(found, matches[:min(len(matches), maxMatches)]...)
		}
	}
	return found
}

// unseenModule returns the name of other code in the temp directory that a script loads, or "".
func (c *call) unseenModule(language *screen.Language, text, home string) string {
	view := c.View()
	for _, match := range moduleName().FindAllStringSubmatch(text, -1) {
		for _, extension := range language.Extensions {
			file := view.Resolve(place.Join(home, match[1]+extension))
			if c.isTemporary(file) && path.Ext(file) != ".json" && (c.isFile(file) || c.Writes(file) > 0) {
				return match[1]
			}
		}
	}
	return ""
}
