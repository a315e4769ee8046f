package program

import (
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// gitRemotes are the subcommands of git that talk to another repository.
func gitRemotes() table {
	rewires := both(gitLocal(``), func(c *call) { c.note(effect.Redirection, c.name) })
	return table{
		"push send-pack":  gitPush,
		"fetch ls-remote": gitFetch,
		"pull":            both(gitFetch, gitLocal(`-sX= --strategy= --no-verify`)),
		"clone":           gitClone,
		"remote": verbs(`-v --verbose`, table{
			".": gitReader(effect.Inspect, `-v --verbose`), "get-url": gitReader(effect.Inspect, `--push --all`),
			"show update prune set-head":                gitFetch,
			"add set-url rename remove rm set-branches": rewires,
		}),
		"submodule": verbs(`-q --quiet`, table{
			". status summary": gitReader(effect.Inspect, `--recursive --cached`),
			"update init sync": both(gitLocal(``), given("-f --force", effect.Discard, fetches)),
			"add set-url":      always(effect.Network), "deinit": always(effect.Discard), "foreach": opaque,
		}),
		"lfs": verbs(``, table{"ls-files status env version": gitReader(effect.List, `-lns --long --name-only --size --all`), "track untrack checkout": gitLocal(``),
			"push": always(effect.Publish), "install": always(effect.Policy), "pull fetch": given("-p --prune", effect.Discard, gitFetch), "prune migrate": always(effect.Discard)}),
		"subtree svn p4 send-email imap-send request-pull daemon instaweb http-push fetch-pack": always(effect.Network),
	}
}

func fetches(c *call) {
	c.Emit(effect.Effect{Kind: effect.Query, Subject: c.name, Grant: grant.New(grant.GitFetch), Member: grant.Parse(c.name)})
	c.Emit(effect.Effect{Kind: effect.ChangeRepo, Path: c.Dir})
}

func gitFetch(c *call) {
	a := c.lenient(`-fpPt -IjosX= --depth= --deepen= --filter= --force --upload-pack! --exec! --multiple --prune --prune-tags --tags --refmap!
		--include= --exclude=`)
	fetches(c)
	c.madeTag = c.madeTag || a.has("-t --tags")
	if a.has("-P --prune-tags") || a.has("-t --tags") && a.has("-f --force") {
		c.note(effect.DropGitState, c.name)
	}
	for i, operand := range a.operands {
		switch from, to, _ := strings.Cut(operand, ":"); {
		case i == 0 || a.has("--multiple"):
			if c.isOwnRemote(operand) {
				continue
			}
			if strings.ContainsAny(operand, ":@") || hole.Wild(operand) {
				c.does(effect.Network)
			} else if strings.Contains(operand, "/") || operand == ".." {
				c.touch(effect.UseRepo, effect.File, operand)
			}
		case to != "" && !strings.HasPrefix(to, "refs/remotes/"):
			c.local()
			if strings.HasPrefix(from, "+") || a.has("-f --force") {
				c.resetsBranch()
			}
			if a.has("-p --prune") {
				c.discard(0, nil) // every local branch or tag that the remote lacks
			}
		}
	}
}

func gitClone(c *call) {
	a := c.lenient(`-bjo= -cu! --branch= --depth= --filter= --origin= --config! --upload-pack! --template! --separate-git-dir>`)
	if source := a.operand(0); strings.Contains(source, ":") || hole.Wild(source) {
		c.does(effect.Network)
	} else {
		c.touch(effect.Read, effect.Tree, source)
		c.local()
	}
	c.unpack(orHere(a.from(1))[0])
}

// isOwnRemote reports whether an address is that of a remote which the project had at launch.
func (c *call) isOwnRemote(address string) bool {
	config := c.View().AtLaunch
	return slices.ContainsFunc(config.Remotes(), func(name string) bool { return config.Get("remote."+name+".url") == address })
}
