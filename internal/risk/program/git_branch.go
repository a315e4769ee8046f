package program

import (
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// mayCheckOut notes a branch that later commands may find themselves on.
func (c *call) mayCheckOut(branch string) {
	if branch == "-" || strings.HasPrefix(branch, "@{") {
		branch = hole.Any
	}
	if len(c.branches) < 16 {
		c.branches = append(c.currentBranches(), branch, strings.TrimPrefix(branch, "origin/"))
	} else {
		c.branches[0] = hole.Any
	}
}

func (c *call) switchTo(a arguments, creating string) {
	switch created := a.value(creating); {
	case created != "" && c.repository().HasBranch(created) && !a.has("-B -C --force-create"):
		c.mayCheckOut(created) // it fails, and what follows may run all the same
	case created != "":
		c.branches = []string{created}
	case len(a.operands) > 0:
		c.mayCheckOut(a.operand(0))
	}
	if a.has("-B -C --force-create") {
		c.resetsBranch()
	}
}

func gitCheckout(c *call) {
	a := c.change(`-fp -bB= --orphan= --force --patch --ours --theirs --pathspec-from-file!`)
	paths := a.from(1)
	switch first := a.operand(0); {
	case a.dashes >= 0:
		paths = a.from(a.dashes)
	case a.has("-b -B --orphan"):
		paths = nil
	case !a.has("--ours --theirs") && c.repository().HasBranch(first):
	case first != "" && (c.View().Exists(c.Path(first)) || strings.ContainsAny(first, "*?[:") || hole.Many(first) || looksLikeFile(first)):
		paths = a.operands
	}
	if len(paths) > 0 || a.has("-f --force -p --patch") {
		c.discard(effect.Changes, paths)
	} else {
		c.switchTo(a, "-b -B --orphan")
	}
}

// looksLikeFile tells a file that is gone, or yet to be made, from a branch or a version.
func looksLikeFile(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	return dot >= 0 && len(name)-dot <= 5 && strings.Trim(name[dot+1:], letters) == "" && name[dot+1:] != "x"
}

func gitSwitch(c *call) {
	a := c.change(`-f -cC= --create= --force-create= --orphan= --force --discard-changes`)
	c.switchTo(a, "-c -C --create --force-create --orphan")
	if a.has("-f --force --discard-changes") {
		c.discard(effect.Changes, nil)
	}
}

func gitBranch(c *call) {
	const (
		changes = "-d -D -m -M -c -C -u -f -t --delete --move --copy --force --track --no-track --set-upstream-to --unset-upstream"
		filters = "-l --list --contains --no-contains --merged --no-merged --points-at"
	)
	a := c.look(gitRefFlags + `-acCdDfilmMqrtv -u= --all --remotes --list --verbose --quiet --show-current --abbrev? --no-abbrev
		--delete --move --copy --force --track? --no-track --set-upstream-to= --unset-upstream`)
	switch {
	case a.has("-D") || a.has("-d --delete") && a.has("-f --force"):
		if a.has("-r --remotes") {
			c.discard(0, nil)
		} else {
			c.discard(effect.Branch, a.operands)
		}
	case a.has("-M -C") || a.has("-m -c --move --copy") && a.has("-f --force"):
		c.discard(0, nil)
	case a.has(changes) || len(a.operands) > 0 && !a.has(filters):
		c.local()
		if a.has("-f --force") {
			c.resetsBranch()
		}
	case a.has("--show-current"):
		c.printsBranch()
	}
	if a.has("-m -M --move") {
		c.mayCheckOut(a.operand(max(len(a.operands)-1, 0)))
	}
}

func gitTag(c *call) {
	a := c.look(gitRefFlags + `-adfils -n? -mu= -F< --list --annotate --sign --no-sign --force --delete --message= --file<`)
	if a.has("-a -d -f -s -m -u -F --annotate --sign --force --delete --message --file") ||
		len(a.operands) > 0 && !a.has("-l -n --list --contains --no-contains --merged --no-merged --points-at") {
		c.local()
		c.madeTag = true
	}
	if a.has("-d --delete") {
		c.exceeds(effect.DropGitState, "-d")
	}
	if a.has("-f --force") {
		c.exceeds(effect.DropGitState, "-f")
	}
}

func gitSymbolicRef(c *call) {
	if a := c.look(`-q --short --quiet`); len(a.operands) > 1 {
		c.local()
		c.mayCheckOut(strings.TrimPrefix(a.operand(1), "refs/heads/"))
	} else if a.has("--short") && a.operand(0) == "HEAD" {
		c.printsBranch()
	}
}
