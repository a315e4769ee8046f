package program

import (
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
)

// gitWriters are the subcommands of git that can change the local repository.
func gitWriters() table {
	const strategy = `-s= -X= --strategy= --strategy-option= `
	return table{
		"add stage":                gitAdd,
		"commit":                   gitCommit,
		"merge cherry-pick revert": gitLocal(strategy + `-m= -F< --message= --file< --no-verify --no-verify-signatures --no-ff`),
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
		"am":                       both(gitLocal(``), always(effect.UnknownFiles)),
		"stash":                    gitStash(),
		"worktree":                 gitWorktree(),
		"reflog": func(c *call) {
			if c.says("expire delete drop write") {
				c.discard(0, nil)
			} else {
				gitHistory(c)
			}
		},
		"bisect":    verbs(``, table{"log": gitReader(effect.Inspect, ``), "start good bad new old skip reset": gitLocal(``), "run": opaque}),
		"gc repack": given("--prune --prune-now -A", effect.Discard, gitLocal(``)),
		"write-tree commit-tree mktree merge-tree pack-refs": gitLocal(`-m= -F<`),
		"rerere sparse-checkout":                             verbs(``, table{"list status diff remaining": gitReader(effect.Inspect, ``), ". *": gitLocal(``)}),
		"update-index":                                       given("--cacheinfo --index-info", effect.UnknownFiles, gitLocal(``)),
		"update-ref":                                         given("-d --stdin", effect.Discard, both(gitLocal(`-m=`), always(effect.UnknownVerb))),
		"read-tree checkout-index":                           given("-u -f --force --reset", effect.Discard, always(effect.UnknownFiles)),
		"prune filter-branch filter-repo":                    always(effect.Discard),
		"format-patch":                                       gitPatchFiles,
		"archive":                                            gitReader(effect.Read, `-o> --output> --format= --prefix= --remote!`),
		"bundle":                                             verbs(``, table{"create": func(c *call) { c.write(c.change(``).operand(0)) }}),
		"credential credential-store credential-cache credential-osxkeychain": always(effect.Credentials),
		"maintenance":                           always(effect.Service),
		"difftool mergetool hook for-each-repo": opaque,
	}
}

// local records a change to the repository in the current directory.
func (c *call) local() {
	c.Emit(effect.Effect{Kind: effect.LocalGit, Subject: c.name, Grant: grant.New(grant.GitLocal), Member: grant.Parse(c.name)})
	c.Emit(effect.Effect{Kind: effect.ChangeRepo, Path: c.Dir})
}

func (c *call) resetsBranch() {
	c.Emit(effect.Effect{Kind: effect.LocalGit, Subject: c.name, Grant: grant.New(grant.GitResetBranch)})
}

// discard records that work is thrown away, limited to these paths or branches.
func (c *call) discard(loss effect.Loss, names []string) {
	c.Emit(effect.Effect{Kind: effect.Discard, Subject: c.name, Path: c.Dir, Loss: loss, Names: names})
}

// change parses the arguments of a subcommand that does ordinary local work.
func (c *call) change(s spec) arguments {
	a := c.lenient(s)
	c.local()
	if a.has("--no-verify") || c.name == "git commit" && a.has("-n") {
		c.Emit(effect.Effect{Kind: effect.SkipHooks, Subject: c.name, Grant: grant.New(grant.GitNoVerify)})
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
	if a.has("-f --force") && slices.ContainsFunc(orHere(a.operands), func(p string) bool { return c.View().IsDir(c.Path(p)) }) {
		c.does(effect.UnknownFiles) // ignored files are where secrets live
	}
}

func gitCommit(c *call) {
	a := c.change(`-n -cCm= -Su? -Ft< --message= --file< --template< --author= --date= --fixup= --squash= --trailer= --no-verify --no-edit`)
	c.pathspecs(effect.Read, a.operands)
}

func gitRebase(c *call) {
	a := c.change(`-sX= -x! --exec! --onto= --strategy= --strategy-option= --no-verify`)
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
	} else {
		c.change(`-m= -F< --file<`)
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
	if c.change(`--hard --merge`).has("--hard --merge") {
		c.discard(effect.Changes, nil)
	}
}

func gitClean(c *call) {
	a := c.look(`-dfinqxX -e= --force --dry-run --quiet --exclude=`)
	switch {
	case a.has("-n --dry-run") && len(a.unknown) == 0:
	case a.has("-x -X"):
		c.discard(effect.Ignored, a.operands)
	default:
		c.discard(effect.Untracked, a.operands)
	}
}

func gitApply(c *call) {
	a := c.look(`-3Rv -p= --check --stat --numstat --summary --index --cached --3way --reverse --reject --verbose --recount --whitespace= --ignore-whitespace --unidiff-zero`)
	c.read(a.operands...)
	switch {
	case a.has("--check --stat --numstat --summary"):
	case a.has("--cached"):
		c.local()
		c.does(effect.UnknownFiles)
	default:
		c.applyDiff(len(a.operands) > 0 && a.operand(0) != "-", append(a.values("-p"), "1")[0])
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
		"add":                      func(c *call) { c.write(c.change(`-bB= --reason=`).operand(0)) },
		"move":                     func(c *call) { c.write(c.change(``).operands...) },
		"remove": func(c *call) {
			if a := c.change(`-f --force`); a.has("-f --force") {
				c.chdir(a.operand(0))
				c.discard(effect.Everything, nil)
			}
		},
	})
}
