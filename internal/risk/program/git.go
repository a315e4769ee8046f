package program

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tyba/internal/git"
	"tyba/internal/project"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

func versionControl() table {
	subcommands := sync.OnceValue(func() table { return merged(gitReaders(), gitWriters(), gitRemotes()) })
	return table{
		"git":                 func(c *call) { gitCommand(c, subcommands()) },
		"git-filter-repo bfg": always(effect.Discard),
		"hg svn jj sl fossil p4 gt dvc": verbs(``, table{
			"push submit dcommit land": always(effect.Publish), "purge revert abandon strip": always(effect.Discard), "git clone": always(effect.Network),
		}),
		"pre-commit prek lefthook hk husky": verbs(``, table{"install init uninstall": always(effect.Policy), ".": hookManager, "try-repo": always(effect.Network), "run check fix": tool(``)}),
	}
}

func gitCommand(c *call, subcommands table) {
	a := c.strict(`STOP -pP -C@ -c= --no-pager --paginate --no-optional-locks --literal-pathspecs --no-replace-objects --no-advice
		--git-dir= --work-tree= --namespace! --config-env! --exec-path^`)
	for _, setting := range a.values("-c") {
		c.settings = append(c.settings, setting)
		if key, value, _ := strings.Cut(setting, "="); !harmlessSetting(key, value) {
			c.note(effect.Redirection, key)
		}
	}
	for _, dir := range a.values("--git-dir --work-tree") {
		c.note(effect.Redirection, "git --git-dir")
		c.mention(dir)
	}
	verb := a.operand(0)
	c.name, c.args = strings.TrimSpace("git "+verb), a.from(1)
	c.noteCommand()
	if next := subcommands[verb]; next != nil {
		// Those that only hand over to another program might not stop at -h.
		if len(c.args) == 1 && among(c.args[0], "-h --help") && !among(verb, "filter-repo lfs subtree svn p4") {
			next = always(effect.Inspect)
		}
		next(c)
		return
	}
	switch alias := c.gitConfig().Get("alias." + strings.ToLower(verb)); {
	case alias == "":
		c.as("git", a.operands, unknownVerb)
	case strings.ContainsAny(alias, `!"'\`):
		c.does(effect.Arbitrary)
		c.Script(strings.Replace("git "+alias, "git !", "", 1)+` "$@"`, append([]string{"git"}, c.args...))
	default:
		// The name might be a subcommand that no table lists, which would win over the alias.
		c.grantableByName(effect.UnknownVerb)
		c.Exec(slices.Concat([]string{"git"}, strings.Fields(alias), c.args))
	}
}

func (c *call) repository() project.Project { return c.View().Repository(c.View().Resolve(c.Dir)) }

// maxConfigReads bounds the processes that judging one script may start, beyond one for the project's own repository.
const maxConfigReads = 8

// gitConfig returns the configuration that git would see here, with the settings of -c. It runs git,
// so only commands that ask anyway may call it. Where git cannot tell, an alias could be anything, so that is red.
func (c *call) gitConfig() git.Config {
	stored := c.storedGitConfig()
	if stored == nil || stored.DependsOnBranch() && len(c.branches) > 0 {
		c.does(effect.UnknownConfig)
	}
	config := git.Config{}
	maps.Copy(config, stored)
	for _, setting := range c.settings {
		key, value, hasValue := strings.Cut(setting, "=")
		config.Add(strings.ToLower(key), value, hasValue)
	}
	return config
}

// storedGitConfig is nil where git gives no answer.
func (c *call) storedGitConfig() git.Config {
	view := c.View()
	dir := c.repository().Root
	if !view.IsDir(dir) {
		dir = "/" // an earlier command makes it, and only the user's own configuration is there to read
	}
	config, asked := c.gitConfigs[dir]
	if asked || len(c.gitConfigs) >= maxConfigReads && filepath.ToSlash(dir) != view.Root {
		return config
	}
	config, err := view.Git().Config(context.Background(), view.Locate(dir))
	if err != nil {
		config = nil
	}
	c.gitConfigs[dir] = config
	return config
}

// currentBranches returns the branches that could be checked out when the command runs.
func (c *call) currentBranches() []string {
	if len(c.branches) > 0 {
		return c.branches
	}
	if dir := c.View().Resolve(c.Dir); !c.View().IsDir(dir) && c.Writes(dir) > 0 {
		return []string{hole.Any} // a new worktree or clone
	}
	return []string{c.repository().Branch()}
}

// pathspecs records what git is asked about. Any operand could be a path, and revision:path names one.
func (c *call) pathspecs(kind effect.Kind, operands []string) {
	for _, operand := range operands {
		if strings.HasPrefix(operand, ":!") || strings.HasPrefix(operand, ":^") || strings.HasPrefix(operand, ":(exclude") {
			continue
		}
		if at := strings.LastIndexAny(operand, ":)"); at >= 0 && !hole.Wild(operand) {
			c.touch(kind, effect.Entry, operand)
			if c.name == "git show" || c.name == "git cat-file" {
				c.recalls(operand[at+1:])
			}
			operand = "./" + operand[at+1:]
		}
		if strings.ContainsAny(operand, "*?[") && !hole.In(operand) {
			c.search(kind, effect.Tree, []string{path.Dir(operand)}, []string{path.Base(operand)})
		} else {
			c.touch(kind, effect.Tree, operand)
		}
	}
}

// recalls records that an earlier version of a file is printed. Its path starts at the top of the work tree, unless it starts with a dot.
func (c *call) recalls(file string) {
	if !strings.HasPrefix(file, "./") && !strings.HasPrefix(file, "../") {
		file = filepath.ToSlash(c.repository().Root) + "/" + file
	}
	c.touch(effect.Recall, effect.File, file)
}

// hookManager runs the hooks when it is given no subcommand, except husky, which installs them.
func hookManager(c *call) { pick(c.name == "husky", always(effect.Policy), tool(``))(c) }
