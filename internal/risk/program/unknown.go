package program

import (
	"slices"
	"strings"

	"tyba/internal/risk/effect"
)

// unknownProgram may be granted by its name and first word, unless it seems to be handed code.
func unknownProgram(c *call) {
	grant := c.name
	if len(c.args) > 0 && isWord(c.args[0]) {
		grant += " " + c.args[0]
	}
	for i, arg := range c.args {
		if among(arg, "sh bash zsh rm curl wget sudo ssh git tyba python python3 node") && i < 4 {
			grant = ""
			c.Exec(c.args[i:])
			break
		}
		if among(arg, "-c -e -x --eval --exec --execute --command exec eval") {
			grant = ""
		}
	}
	if !isName(c.name) || slices.Contains(effect.Families, c.name) || strings.HasPrefix(c.name, "mcp__") {
		grant = ""
	}
	if c.soundsGrave(grant) {
		grant = ""
	}
	c.Emit(effect.Effect{Kind: effect.UnknownProgram, Subject: c.name, Grant: grant})
	c.workHere()
	c.mention(c.args...)
}

func unknownVerb(c *call) {
	grant := ""
	if len(c.args) > 0 {
		if c.name += " " + c.args[0]; isWord(c.args[0]) {
			grant = c.name
		}
	}
	if c.soundsGrave(grant) {
		grant = ""
	}
	c.grantable(effect.UnknownVerb, grant)
	c.mention(c.args...)
}

// soundsGrave goes by the verbs of a command that no table knows. The plainest make it red, and it
// reports the others that the grant's name would hide, as "db" does in "db delete".
func (c *call) soundsGrave(grant string) (hidden bool) {
	for i, arg := range c.args {
		verb := strings.TrimPrefix(arg, "--")
		if i > 2 && verb == arg || !isWord(verb) {
			continue
		}
		switch verb, _, _ = strings.Cut(strings.ReplaceAll(verb, "_", "-"), "-"); {
		case among(verb, "deploy publish") && arg == verb:
			c.does(effect.Publish)
		case among(verb, "destroy purge wipe drop") && !strings.HasPrefix(arg, "-"):
			c.does(effect.Destroy)
		case among(verb, "delete destroy purge rm remove reset push upload login install"):
			hidden = hidden || !strings.HasSuffix(grant, " "+arg)
		}
	}
	return hidden
}
