package program

import (
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
)

// The verbs that programs commonly have, by what they do.
const (
	lookingVerbs = `list ls get show view status describe search find info inspect log logs diff check validate version help cat read
		query print tail watch history stats whoami`
	workingVerbs = `build test run lint format fmt compile generate gen serve dev start open bench render convert analyze init new close reopen
		comment sync pull fetch export save load copy move rename merge switch select use scan verify explain`
	// changingVerbs get a grant of their own, and graveVerbs none, unless they come first.
	changingVerbs = `add create update upgrade set unset put post patch edit enable disable stop restart kill rotate revoke grant import restore
		apply send clear clean flush prune vacuum force overwrite uninstall rollback`
	graveVerbs = "delete destroy purge rm remove reset push upload login install"
)

// unknownProgram may be granted by its name and subcommand, unless it seems to be handed code.
func unknownProgram(c *call) {
	name := c.subcommandName()
	c.unusual = name == ""
	for i, arg := range c.args {
		if among(arg, "sh bash zsh rm curl wget sudo ssh git tyba python python3 node") && i < 4 {
			name = ""
			c.Exec(c.args[i:])
			break
		}
		if among(arg, "-c -e -x --eval --exec --execute --command exec eval") {
			name, c.unusual = "", true
		}
	}
	if !isName(c.name) {
		name = ""
	}
	if harm := HarmOfScript(c.name); harm != 0 {
		c.does(harm)
	}
	c.Emit(effect.Effect{Kind: effect.UnknownProgram, Subject: c.name, Grant: grant.New(grant.Command, name), Wider: c.wider(effect.UnknownProgram)})
	c.workHere()
	c.mention(c.args...)
}

func unknownVerb(c *call) {
	if len(c.args) > 0 && c.args[0] == "help" && !slices.ContainsFunc(c.args, func(arg string) bool { return !isWord(arg) }) {
		c.name += " help"
		c.grantableByName(effect.RunProject) // a word could name one of the project's plugins
		return
	}
	name := c.subcommandName()
	if len(c.args) == 0 || !isWord(c.args[0]) {
		name = ""
	}
	if len(c.args) > 0 {
		c.name += " " + c.args[0]
	}
	c.grantable(effect.UnknownVerb, grant.New(grant.Command, name))
	c.mention(c.args...)
}

// subcommandName names the grant of a command that no table knows, or returns "" for none. A harmless use must not
// earn a harmful one, so after a noun the name goes on to the verb: `users list` earns "users", and `users block` does not.
func (c *call) subcommandName() string {
	c.judgeWords()
	name, named := c.name, 0
	for named < min(len(c.args), 3) && isWord(c.args[named]) {
		word := c.args[named]
		isID := strings.ContainsAny(word, "0123456789") && !isVerb(word)
		if named > 0 && (among(word, lookingVerbs) || isVerb(c.args[named-1]) || isID) {
			break
		}
		name += " " + word
		named++
	}
	for i, arg := range c.args {
		word := strings.TrimPrefix(arg, "--")
		word, _, _ = strings.Cut(word, "=")
		if i > 3 && !strings.HasPrefix(arg, "--") || !isWord(word) {
			continue
		}
		switch verb := verbOf(word); {
		case among(verb, "destroy purge wipe drop erase") && !strings.HasPrefix(arg, "-"):
			c.does(effect.Destroy)
		case i > 0 && among(verb, graveVerbs+" wipe drop erase"), strings.HasPrefix(arg, "--") && among(verb, graveVerbs+" wipe drop erase"):
			return ""
		case i >= named && strings.HasPrefix(arg, "--") && among(verb, changingVerbs):
			return name + " --" + word
		case i >= named && among(verb, changingVerbs) && (named == 0 || !isVerb(c.args[named-1])):
			return "" // flags come between, so no name could show it
		}
	}
	return name
}

// verbOf returns the first part of a word such as disable-2fa.
func verbOf(word string) string {
	verb, _, _ := strings.Cut(strings.ReplaceAll(word, "_", "-"), "-")
	return verb
}

func isVerb(word string) bool {
	return among(verbOf(word), lookingVerbs+" "+workingVerbs+" "+changingVerbs+" "+graveVerbs)
}
