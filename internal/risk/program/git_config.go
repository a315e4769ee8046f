package program

import (
	"slices"
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/envvar"
	"tyba/internal/risk/hole"
)

func gitSetConfig(c *call) {
	verb := ""
	if len(c.args) > 0 && among(c.args[0], "get list set unset edit remove-section rename-section") {
		verb, c.args = c.args[0], c.args[1:]
	}
	// What follows the key is its value, even "--get".
	a := c.look(`STOP -elz -f= --get --get-all --get-regexp --get-urlmatch --list --global --system --local --worktree --file= --null --bool
		--int --type= --default= --name-only --show-origin --show-scope --all --regexp --add --replace-all --unset
		--unset-all --remove-section --rename-section --edit`)
	operands := a.operands
	gets := a.has("-l --get --get-all --get-regexp --get-urlmatch --list")
	sets := a.has("-e --add --replace-all --unset --unset-all --remove-section --rename-section --edit")
	if verb != "" {
		gets = among(verb, "get list")
		sets = sets || !gets
	}
	key, value := append(slices.Clip(operands), "")[0], strings.Join(operands[min(1, len(operands)):], " ")
	c.read(a.values("-f --file")...)
	if !sets && (gets || len(operands) < 2 && key != "edit") {
		if envvar.Secret(key) && !strings.HasPrefix(key, "credential.helper") || strings.Contains(strings.ToLower(key), "extraheader") {
			c.does(effect.Credentials)
		}
		return
	}
	c.write(a.values("-f --file")...)
	c.local()
	if a.has("--global --system") || !harmlessSetting(key, value) {
		c.note(effect.Policy, strings.TrimSpace("git config "+key))
	}
}

// harmlessSetting reports whether a git setting neither names a program nor changes where data goes.
func harmlessSetting(key, value string) bool {
	key = strings.ToLower(key)
	section, _, _ := strings.Cut(key, ".")
	switch {
	case hole.In(key):
		return false
	case among(key, "core.pager core.editor sequence.editor"), section == "pager":
		return value == "false" || envvar.Setting("PAGER", value) == envvar.Harmless
	case among(key, "commit.gpgsign tag.gpgsign core.fsmonitor log.showsignature"):
		return value == "false"
	}
	return among(section, "color advice column i18n") || among(key, `user.name user.email core.quotepath core.autocrlf core.filemode
		core.ignorecase core.abbrev core.whitespace core.eol init.defaultbranch diff.noprefix diff.renames diff.renamelimit
		diff.algorithm diff.mnemonicprefix log.date log.decorate merge.conflictstyle merge.ff pull.rebase pull.ff fetch.prune
		rebase.autostash rebase.autosquash rerere.enabled push.autosetupremote gc.auto status.showuntrackedfiles`)
}
