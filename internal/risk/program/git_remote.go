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
	if a.has("-P --prune-tags") || a.has("-t --tags") && a.has("-f --force") {
		c.note(effect.DropGitState, c.name)
	}
	for i, operand := range a.operands {
		switch from, to, _ := strings.Cut(operand, ":"); {
		case i == 0 || a.has("--multiple"):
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

// gitPush records each branch that a push reaches. Policy decides which of them are protected.
func gitPush(c *call) {
	a := c.lenient(`-dfnu -o= --force --force-with-lease? --force-if-includes --delete --mirror --all --branches --tags --prune
		--dry-run --follow-tags --repo= --push-option= --receive-pack! --exec!`)
	c.does(effect.Publish)
	forced := a.has("-f --force --force-with-lease -d --delete --prune")
	specs := a.from(1)
	switch {
	case a.has("--mirror"):
		specs = []string{"+*"}
	case a.has("--all --branches"):
		specs = []string{"*"}
	case len(specs) == 0 && !a.has("--tags"):
		specs = c.defaultRefspecs(a.operand(0))
	}
	for _, refspec := range specs {
		from, to, mapped := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		targets := []string{to}
		switch {
		case from == "" && to == "":
			targets = []string{"*"}
		case !mapped && among(from, "HEAD @"):
			targets = c.currentBranches()
		case !mapped:
			targets = []string{from}
		}
		kind := effect.PushBranch
		if (forced || strings.HasPrefix(refspec, "+") || from == "" && to != "") && !a.keeps("-n --dry-run") {
			kind = effect.OverwriteBranch
		}
		for _, target := range targets {
			if target == "refs/*" {
				target = "*"
			}
			c.note(kind, strings.TrimPrefix(strings.TrimPrefix(target, "refs/"), "heads/"))
		}
	}
}

// defaultRefspecs returns what a push without any would send, according to git's configuration.
func (c *call) defaultRefspecs(remote string) (specs []string) {
	config := c.gitConfig()
	for _, branch := range c.currentBranches() {
		candidates := []string{remote, config.Get("branch." + branch + ".pushremote"), config.Get("remote.pushdefault"), config.Get("branch." + branch + ".remote"), "origin"}
		prefix := "remote." + candidates[slices.IndexFunc(candidates, func(name string) bool { return name != "" })]
		mode, upstream := config.Get("push.default"), config.Get("branch."+branch+".merge")
		switch {
		case among(strings.ToLower(config.Get(prefix+".mirror")), "true yes on 1"):
			specs = append(specs, "+*")
		case len(config[prefix+".push"]) > 0:
			specs = append(specs, config[prefix+".push"]...)
		case mode == "matching":
			specs = append(specs, ":")
		case among(mode, "upstream tracking") && upstream != "":
			specs = append(specs, "HEAD:"+upstream)
		case branch != "":
			specs = append(specs, branch)
		}
	}
	return specs
}
