package program

import (
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
)

// unknownProgram may be granted by its name and first word, unless it seems to be handed code.
func unknownProgram(c *call) {
	name := c.name
	if len(c.args) > 0 && isWord(c.args[0]) {
		name += " " + c.args[0]
	}
	for i, arg := range c.args {
		if among(arg, "sh bash zsh rm curl wget sudo ssh git tyba python python3 node") && i < 4 {
			name = ""
			c.Exec(c.args[i:])
			break
		}
		if among(arg, "-c -e -x --eval --exec --execute --command exec eval") {
			name = ""
		}
	}
	if !isName(c.name) || c.soundsGrave(name) {
		name = ""
	}
	c.Emit(effect.Effect{Kind: effect.UnknownProgram, Subject: c.name, Grant: grant.New(grant.Command, name)})
	c.workHere()
	c.mention(c.args...)
}

func unknownVerb(c *call) {
	name := ""
	if len(c.args) > 0 {
		c.name += " " + c.args[0]
		if isWord(c.args[0]) {
			name = c.name
		}
	}
	if c.soundsGrave(name) {
		name = ""
	}
	c.grantable(effect.UnknownVerb, grant.New(grant.Command, name))
	c.mention(c.args...)
}

// soundsGrave goes by the verbs of a command that no table knows. The plainest make it red, and it
// reports the others that the grant's name would hide, as "db" does in "db delete".
func (c *call) soundsGrave(name string) (hidden bool) {
	for i, arg := range c.args {
		verb := strings.TrimPrefix(arg, "--")
		if i > 2 && verb == arg || !isWord(verb) {
			continue
		}
		verb, _, _ = strings.Cut(strings.ReplaceAll(verb, "_", "-"), "-")
		switch {
		case among(verb, "deploy publish") && arg == verb:
			c.does(effect.Publish)
		case among(verb, "destroy purge wipe drop") && !strings.HasPrefix(arg, "-"):
			c.does(effect.Destroy)
		case among(verb, "delete destroy purge rm remove reset push upload login install"):
			hidden = hidden || !strings.HasSuffix(name, " "+arg)
		}
	}
	return hidden
}
