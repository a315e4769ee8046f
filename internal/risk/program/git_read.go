package program

import (
	"path/filepath"
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

const (
	gitDiffFlags spec = ` -abDmpRrstuwWz -BCMUX? -GIlS= -O< --patch --no-patch --raw --stat? --stat-width= --stat-count= --numstat
		--shortstat --dirstat? --summary --compact-summary --patch-with-stat --name-only --name-status --check --unified? --color?
		--no-color --color-words? --color-moved? --color-moved-ws= --word-diff? --word-diff-regex= --diff-filter= --diff-algorithm=
		--patience --histogram --minimal --find-renames? --find-copies? --find-copies-harder --no-renames --full-index --binary
		--abbrev? --no-abbrev --relative? --text --ignore-all-space --ignore-space-change --ignore-space-at-eol --ignore-cr-at-eol
		--ignore-blank-lines --ignore-matching-lines= --ignore-submodules? --submodule? --function-context --inter-hunk-context=
		--exit-code --quiet --no-ext-diff --no-textconv --no-prefix --src-prefix= --dst-prefix= --pickaxe-all --pickaxe-regex
		--cached --staged --merge-base --no-index --cc --diff-merges= --root --no-commit-id --default-prefix
		--stat-name-width= --stat-graph-width= --break-rewrites? --irreversible-delete --ws-error-highlight= --line-prefix= --anchored=
		--find-object= --no-color-moved --indent-heuristic --no-indent-heuristic --patch-with-raw --no-relative --output> --ext-diff^ `
	gitLogFlags spec = ` NUM -cEFgiP -nL= --oneline --graph --all --branches? --tags? --remotes? --not --exclude= --format? --pretty?
		--decorate? --no-decorate --abbrev-commit --no-abbrev-commit --date= --relative-date --max-count= --skip= --since= --until=
		--after= --before= --author= --committer= --grep= --invert-grep --all-match --regexp-ignore-case --extended-regexp
		--fixed-strings --perl-regexp --merges --no-merges --min-parents= --max-parents= --first-parent --follow --reverse
		--topo-order --date-order --author-date-order --left-right --left-only --right-only --cherry --cherry-pick --cherry-mark
		--boundary --ancestry-path? --full-history --full-diff --simplify-by-decoration --parents --children --source --count
		--walk-reflogs --no-walk? --notes? --no-notes --no-show-signature --use-mailmap --mailmap --no-mailmap --objects
		--merge --no-min-parents --no-max-parents --simplify-merges --dense --sparse --show-pulls --remerge-diff --reflog --glob=
		--decorate-refs= --decorate-refs-exclude= --basic-regexp --encoding= --no-expand-tabs --timestamp --header --disk-usage? `
	gitRefFlags spec = ` --format= --sort= --contains --no-contains --merged --no-merged --points-at= --color? --no-color --column?
		--no-column --ignore-case `
)

// gitReaders are the subcommands of git that only look.
func gitReaders() table {
	return table{
		"diff diff-tree diff-index diff-files range-diff": gitReader(effect.Read, gitDiffFlags+`-123c --oneline --no-merges --ours --theirs --base`),
		"log show whatchanged rev-list":                   gitHistory,
		"shortlog":                                        gitReader(effect.List, gitLogFlags+`-ens --summary --numbered --email`),
		"status":                                          gitReader(effect.List, `-bsz -u? --short --branch --long --porcelain? --untracked-files? --ignored? --ignore-submodules? --show-stash --ahead-behind --no-ahead-behind --no-column --renames --no-renames -v`),
		"blame annotate":                                  gitReader(effect.Read, `-bceflnpstw -CM? -L= --porcelain --line-porcelain --date= --since= --show-email --abbrev? --root --first-parent --ignore-rev= --show-name --show-number --reverse --incremental`),
		"cat-file":                                        gitReader(effect.Read, `-epst --batch-check? --batch-all-objects`),
		"ls-files":                                        gitListFiles,
		"ls-tree":                                         gitReader(effect.Inspect, `-dlrtz --name-only --name-status --long --full-name --full-tree --abbrev? --format=`),
		"rev-parse":                                       gitRevParse,
		"merge-base":                                      both(gitReader(effect.Inspect, `-a --all --is-ancestor --fork-point --octopus --independent`), printsToken),
		"describe":                                        gitReader(effect.Inspect, `--tags --all --always --long --dirty? --abbrev? --exact-match --contains --match= --exclude= --first-parent`),
		"name-rev":                                        gitReader(effect.Inspect, `--name-only --tags --refs= --always`),
		"for-each-ref":                                    gitReader(effect.Inspect, gitRefFlags+`--count= --exclude=`),
		"show-ref":                                        gitReader(effect.Inspect, `-dqs --head --heads --branches --tags --verify --quiet --hash? --abbrev? --exists`),
		"show-branch cherry count-objects":                gitReader(effect.Inspect, `-aHrv --all --list --abbrev?`),
		"check-ignore check-attr":                         gitReader(effect.List, `-anqvz --verbose --quiet --no-index --non-matching --all --stdin`),
		"check-ref-format var":                            gitReader(effect.Inspect, `--branch --normalize`),
		"fsck":                                            gitReader(effect.Inspect, `--full --no-reflogs --unreachable --dangling --no-dangling --no-progress --strict`),
		"patch-id":                                        fact(`--stable --unstable`),
		"verify-pack":                                     gitReader(effect.Read, `-sv`),
		"hash-object":                                     gitHashObject,
		"grep":                                            gitGrep,
		"version":                                         fact(`--build-options`),
	}
}

// look parses the arguments of a subcommand that only reads the repository.
func (c *call) look(s spec) arguments {
	c.does(effect.Inspect)
	c.Emit(effect.Effect{Kind: effect.UseRepo, Path: c.Dir})
	return c.strict(s)
}

// gitReader has this effect on the paths among its operands, or none if it is [effect.Inspect].
func gitReader(kind effect.Kind, s spec) rule {
	return func(c *call) {
		a := c.look(s)
		if kind != effect.Inspect {
			c.pathspecs(kind, a.operands)
		}
		c.printedChanges = c.printedChanges || c.name == "git diff" && !a.has("--stat --name-only --name-status --numstat --quiet")
		if c.name == "git diff" && a.has("--name-only") && a.only("--name-only --cached --staged --diff-filter -z --relative") {
			if a.dashes >= 0 {
				a.operands = a.from(a.dashes)
			}
			c.lists(hole.Tracked, nil, pathGlobs(a.operands))
		}
	}
}

func gitHistory(c *call) {
	a := c.look(gitDiffFlags + gitLogFlags + "-q")
	c.pathspecs(effect.Read, a.operands)
	for _, lines := range a.values("-L") {
		c.read(lines[strings.LastIndexByte(lines, ':')+1:])
	}
	switch format := a.value("--format --pretty"); {
	case c.name == "git rev-list" && a.only("--count --no-merges --first-parent --all") && a.has("--count"):
		c.Stdout = hole.Number + "\n"
	case a.only("--format --pretty -n --max-count --reverse --no-merges --first-parent --all --grep --max-parents") &&
		(c.name == "git rev-list" && format == "" || c.name == "git log" && among(strings.TrimPrefix(format, "format:"), "%h %H")):
		printsToken(c)
	}
}

// pathGlobs returns the names that pathspecs pick, so that what git lists can be judged by them.
func pathGlobs(operands []string) (globs []string) {
	broad := len(operands) == 0
	for _, operand := range operands {
		name := operand[strings.LastIndexAny(operand, "/)")+1:]
		// Anything but a plain "*.ext" could be a directory, a revision or what to leave out.
		globs, broad = append(globs, name), broad || !strings.HasPrefix(name, "*.") || strings.HasPrefix(operand, ":")
	}
	if broad {
		return append(globs, "")
	}
	return globs
}

func gitListFiles(c *call) {
	a := c.look(`-cdikmostuvz -x= --cached --deleted --modified --others --ignored --stage --unmerged --directory --exclude=
		--exclude-standard --error-unmatch --full-name --recurse-submodules --eol --deduplicate`)
	c.pathspecs(effect.List, a.operands)
	switch {
	case strings.Contains(strings.Join(a.operands, ""), ".."):
	case a.only("-c -m -z --cached --modified --exclude-standard --deduplicate"):
		c.lists(hole.Tracked, nil, pathGlobs(a.operands))
	case a.only("-c -m -o -z --cached --modified --others --exclude-standard --deduplicate"):
		c.lists(hole.Listed, nil, pathGlobs(a.operands))
	}
}

func gitRevParse(c *call) {
	a := c.look(`-q --verify --quiet --short? --abbrev-ref? --symbolic --symbolic-full-name --show-toplevel --show-prefix --show-cdup
		--git-dir --absolute-git-dir --git-common-dir --git-path= --path-format= --is-inside-work-tree --is-inside-git-dir
		--is-bare-repository --is-shallow-repository --show-superproject-working-tree --show-object-format? --show-ref-format --remotes? --all --branches? --tags?`)
	switch line := strings.Join(c.args, " "); {
	case hole.In(c.Dir):
	case line == "--show-toplevel" && c.repository().GitDir != "":
		c.Stdout = filepath.ToSlash(c.repository().Root) + "\n"
	case line == "--abbrev-ref HEAD":
		c.printsBranch()
	case a.has("--verify --short") && a.only("--verify --short -q --quiet"), strings.Trim(line, "HEAD~^0123456789") == "" && strings.HasPrefix(line, "HEAD"):
		printsToken(c) // otherwise it echoes what it cannot resolve
	}
}

func (c *call) printsBranch() {
	if branches := c.currentBranches(); len(branches) == 1 && isName(branches[0]) {
		c.Stdout = branches[0] + "\n"
	}
}

func gitHashObject(c *call) {
	a := c.look(`-w -t= --stdin --no-filters`)
	c.read(a.operands...)
	if a.has("-w") {
		c.local()
	}
}

func gitGrep(c *call) {
	a := c.look(`NUM -acEFGhHiIlLnopPqrvwWz -ABCem= -f< -O^ --cached --untracked --no-index --no-exclude-standard --exclude-standard
		--line-number --column --count --name-only --files-with-matches --files-without-match --only-matching --ignore-case
		--word-regexp --invert-match --extended-regexp --fixed-strings --perl-regexp --and --or --not --all-match --heading --break
		--show-function --function-context --context= --after-context= --before-context= --max-count= --max-depth= --full-name
		--color? --no-color --quiet --recurse-submodules --open-files-in-pager^`)
	paths := a.operands
	if !a.has("-e -f") {
		paths = a.from(1)
	}
	c.pathspecs(effect.Read, paths)
	if a.has("--no-index") && len(paths) == 0 {
		c.search(effect.Read, effect.Tree, nil, nil)
	}
	if a.has("-l --name-only --files-with-matches") && !strings.Contains(strings.Join(paths, ""), "..") {
		c.lists(hole.Files, nil, pathGlobs(paths))
	}
}
