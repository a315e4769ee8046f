package program

import (
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/envvar"
	"tyba/internal/risk/hole"
)

// gitWriters are the subcommands of git that can change the local repository.
func gitWriters() table {
	const strategy = `-s= -X= --strategy= --strategy-option= `
	return table{
		"add stage":                gitAdd,
		"commit":                   gitCommit,
		"merge cherry-pick revert": gitLocal(strategy + interrupts + `-m= -F< --message= --file< --no-verify --no-verify-signatures --no-ff`),
		"rebase":                   gitRebase,
		"notes":                    gitNotes,
		"init":                     gitInit,
		"mv":                       both(gitLocal(``), func(c *call) { c.args = c.parse(`-fknv`).operands; mv(c) }),
		"rm":                       gitRemove,
		"checkout":                 gitCheckout,
		"switch":                   gitSwitch,
		"restore":                  gitRestore,
		"reset":                    gitReset,
		"clean":                    gitClean,
		"branch":                   gitBranch,
		"tag":                      gitTag,
		"config":                   gitSetConfig,
		"symbolic-ref":             gitSymbolicRef,
		"apply":                    gitApply,
		"am":                       both(gitLocal(interrupts+`--no-verify`), always(effect.UnknownFiles)),
		"stash":                    gitStash(),
		"worktree":                 gitWorktree(),
		"reflog": func(c *call) {
			if c.says("expire delete drop write") {
				c.discard(0, nil)
			} else {
				gitHistory(c)
			}
		},
		"bisect":    verbs(``, table{"log": gitReader(effect.Inspect, ``), "start good bad new old skip reset": gitLocal(``), "run": both(gitLocal(`STOP`), func(c *call) { c.Exec(c.args) })}),
		"gc repack": gitCollect,
		"write-tree commit-tree mktree merge-tree pack-refs": gitLocal(`-m= -F<`),
		"rerere sparse-checkout": verbs(``, table{
			"list status diff remaining check-rules": gitReader(effect.Inspect, ``), ". add disable gc": gitLocal(``),
			"init set reapply clear forget": dropsState, "clean": always(effect.Discard),
		}),
		"update-index":                    gitUpdateIndex,
		"update-ref":                      given("-d --stdin", effect.Discard, both(gitLocal(`-m=`), always(effect.UnknownVerb))),
		"checkout-index":                  given("-u -f --force", effect.Discard, always(effect.UnknownFiles)),
		"read-tree":                       gitReadTree,
		"prune filter-branch filter-repo": always(effect.Discard),
		"format-patch":                    gitPatchFiles,
		"archive":                         both(gitReader(effect.Read, `-o> --output> --format= --prefix= --remote!`), func(c *call) { c.archivedTree = true }),
		"bundle":                          verbs(``, table{"create": func(c *call) { c.write(c.change(``).operand(0)) }}),
		"credential credential-store credential-cache credential-osxkeychain": always(effect.Credentials),
		"maintenance":                           always(effect.Service),
		"difftool mergetool hook for-each-repo": opaque,
	}
}

// local records a change to the repository in the current directory.
func (c *call) local() {
	c.Emit(effect.Effect{Kind: effect.LocalGit, Subject: c.name, Grant: grant.New(grant.GitLocal), Member: grant.Parse(c.name)})
	c.Emit(effect.Effect{Kind: effect.ChangeRepo, Path: c.Dir})
	if !among(strings.TrimPrefix(c.name, "git "), "commit merge rebase cherry-pick revert am pull") {
		return
	}
	for name := range c.Variables() {
		if envvar.SkipsHooks(name) {
			c.skipsHooks(name)
		}
	}
}

func (c *call) skipsHooks(subject string) {
	c.Emit(effect.Effect{Kind: effect.SkipHooks, Subject: subject, Grant: grant.New(grant.GitNoVerify)})
}

// interrupts are the flags that end a merge, a rebase or one of their kin halfway.
const interrupts = `--abort --skip `

// dropsState is a subcommand that is more than `git local` allows, since something is lost.
func dropsState(c *call) {
	c.change(``)
	c.exceeds(effect.DropGitState, "")
}

func (c *call) resetsBranch() {
	c.Emit(effect.Effect{Kind: effect.LocalGit, Subject: c.name, Grant: grant.New(grant.GitResetBranch)})
}

// discard records that work is thrown away, limited to these paths or branches.
func (c *call) discard(loss effect.Loss, names []string) {
	if c.says("--recurse-submodules") {
		c.Emit(effect.Effect{Kind: effect.Discard, Subject: c.name}) // what they would lose is not counted
	}
	c.Emit(effect.Effect{Kind: effect.Discard, Subject: c.name, Path: c.Dir, Loss: loss, Names: names})
}

// change parses the arguments of a subcommand that does ordinary local work.
func (c *call) change(s spec) arguments {
	a := c.lenient(s)
	c.local()
	if a.has("--no-verify") || c.name == "git commit" && a.has("-n") {
		c.skipsHooks(c.name)
	}
	// Both reset the work tree, and the second drops a commit too.
	if a.has("--abort") {
		c.exceeds(effect.DropGitState, "--abort")
	}
	if a.has("--skip") {
		c.discard(effect.Changes, nil)
	}
	for _, name := range a.values("-s --strategy") {
		if name != "" && !among(name, "ort recursive resolve octopus ours subtree") {
			c.does(effect.Arbitrary)
		}
	}
	return a
}

func gitLocal(s spec) rule { return func(c *call) { c.change(s) } }

func gitAdd(c *call) {
	a := c.change(`-f --force --pathspec-from-file!`)
	c.pathspecs(effect.Read, a.operands)
	if a.has("-f --force") {
		c.addsIgnored("-f", a.operands)
	}
}

// addsIgnored can be granted only for files that are named one by one, since then secrets among them are seen.
func (c *call) addsIgnored(flag string, paths []string) {
	isMany := func(p string) bool { return c.View().IsDir(c.Path(p)) || strings.ContainsAny(p, "*?[:") || hole.In(p) }
	if slices.ContainsFunc(orHere(paths), isMany) {
		c.note(effect.AddIgnored, c.name+" "+flag)
	} else {
		c.exceeds(effect.AddIgnored, flag)
	}
}

func gitUpdateIndex(c *call) {
	a := c.change(`--add --cacheinfo --index-info --stdin --assume-unchanged --skip-worktree`)
	c.pathspecs(effect.Read, a.operands)
	if a.has("--cacheinfo --index-info --stdin") {
		c.does(effect.UnknownFiles)
	}
	if a.has("--add") {
		c.addsIgnored("--add", a.operands)
	}
	// git then overwrites or forgets changes to the file without a word.
	for _, flag := range []string{"--assume-unchanged", "--skip-worktree"} {
		if a.has(flag) {
			c.exceeds(effect.DropGitState, flag)
		}
	}
}

// gitCollect loses the commits that only their ids still lead to, if it is told not to wait.
func gitCollect(c *call) {
	a := c.change(`-aAdk --prune? --cruft-expiration= --unpack-unreachable= --keep-unreachable`)
	if a.has("--prune -A --cruft-expiration --unpack-unreachable") || a.has("-a") && a.has("-d") && !a.has("-k --keep-unreachable") {
		c.discard(0, nil)
	}
}

func gitCommit(c *call) {
	a := c.change(`-n -cCm= -Su? -Ft< --message= --file< --template< --author= --date= --fixup= --squash= --trailer= --no-verify --no-edit`)
	c.pathspecs(effect.Read, a.operands)
}

func gitRebase(c *call) {
	a := c.change(interrupts + `-sX= -x! --exec! --onto= --strategy= --strategy-option= --no-verify`)
	for _, command := range a.values("-x --exec") {
		c.Script(command, nil)
	}
	if len(a.operands) > 1 {
		c.mayCheckOut(a.operand(1))
	}
}

func gitNotes(c *call) {
	if len(c.args) == 0 || among(c.args[0], "list show") {
		c.look(``)
		return
	}
	a := c.change(`-f -m= -F< --file< --force --ref=`)
	if verb := a.operand(0); among(verb, "remove prune edit") || a.has("-f --force") {
		c.note(effect.DropGitState, c.name+" "+verb)
	}
}

func gitInit(c *call) {
	a := c.lenient(`-b= --initial-branch= --template! --separate-git-dir>`)
	c.chdir(orHere(a.operands)[0])
	c.local()
}

func gitRemove(c *call) {
	a := c.change(`-fnqr --force --cached --dry-run`)
	if a.keeps("--cached -n --dry-run") {
		return
	}
	c.touch(effect.Delete, effect.Entry, a.operands...)
	if a.has("-f --force") {
		c.discard(effect.Changes, a.operands)
	}
}

func gitRestore(c *call) {
	a := c.lenient(`-SW -s= --source= --staged --worktree`)
	c.local()
	if !a.keeps("-S --staged") || a.has("-W --worktree") {
		c.discard(effect.Changes, a.operands)
	}
}

func gitReset(c *call) {
	a := c.change(`--hard --merge --keep`)
	if a.has("--hard --merge") {
		c.discard(effect.Changes, nil)
		if target := a.operand(0); target != "" {
			c.discard(effect.Commits, []string{target})
		}
	}
	if a.has("--keep") {
		c.resetsBranch() // the commits' work leaves the tree too
	}
}

func gitClean(c *call) {
	a := c.look(`-dfinqxX -e= --force --dry-run --quiet --exclude=`)
	switch {
	case a.has("-n --dry-run") && len(a.unknown) == 0:
	case a.has("-x -X -e --exclude"): // a pattern with ! brings in ignored files
		c.discard(effect.Ignored, a.operands)
	default:
		c.discard(effect.Untracked, a.operands)
	}
}

func gitApply(c *call) {
	a := c.look(`-3Rv -p= --check --stat --numstat --summary --index --cached --3way --reverse --reject --verbose --recount --whitespace= --ignore-whitespace --unidiff-zero`)
	c.read(a.operands...)
	if a.has("-R --reverse") && !a.has("--check --stat --numstat --summary --cached") {
		c.reversesDiff()
	}
	switch {
	case a.has("--check --stat --numstat --summary"):
	case a.has("--cached"):
		c.local()
		c.does(effect.UnknownFiles)
	default:
		c.applyDiff(a.operands, append(a.values("-p"), "1")[0])
	}
}

func gitPatchFiles(c *call) {
	a := c.look(gitDiffFlags + gitLogFlags + `-o> --stdout --output-directory> --cover-letter`)
	c.pathspecs(effect.Read, a.operands)
	if !a.has("--stdout -o --output-directory") {
		c.write(".")
	}
}

func gitStash() rule {
	save := func(c *call) {
		if c.change(`-a -m= --all --message=`).has("-a --all") {
			c.does(effect.UnknownFiles)
		}
	}
	subcommands := verbs(``, table{
		"list show":                     gitReader(effect.Inspect, gitDiffFlags+gitLogFlags+`--include-untracked`),
		"push save":                     save,
		"pop apply branch create store": gitLocal(`-m=`),
		"drop":                          func(c *call) { c.discard(effect.Stashes, append(c.parse(`-q --quiet`).operands, "0")[:1]) },
		"clear":                         func(c *call) { c.discard(effect.Stashes, nil) },
	})
	return func(c *call) {
		if len(c.args) == 0 || strings.HasPrefix(c.args[0], "-") && !c.says("drop clear") {
			save(c)
		} else {
			subcommands(c)
		}
	}
}

func gitWorktree() rule {
	return verbs(``, table{
		"list":                     gitReader(effect.Inspect, `-vz --porcelain --verbose`),
		"prune lock unlock repair": gitLocal(`--reason=`),
		"add":                      gitAddWorktree,
		"move":                     func(c *call) { c.write(c.change(``).operands...) },
		"remove": func(c *call) {
			if a := c.change(`-f --force`); a.has("-f --force") {
				c.chdir(a.operand(0))
				c.discard(effect.Everything, nil)
			}
		},
	})
}

func gitAddWorktree(c *call) {
	a := c.change(`-bB= --reason=`)
	c.write(a.operand(0))
	if a.has("-B") {
		c.resetsBranch()
	}
}

// reversesDiff records that a patch is applied backwards. If it is the work tree's own diff, that is `git restore`.
func (c *call) reversesDiff() {
	if c.printedChanges {
		c.discard(effect.Changes, nil)
	}
}

// gitReadTree without flags changes only the index, as `git reset` does.
func gitReadTree(c *call) {
	plain := len(c.args) == 1 && !strings.HasPrefix(c.args[0], "-")
	pick(plain, gitLocal(``), given("-u --reset", effect.Discard, always(effect.UnknownFiles)))(c)
}
