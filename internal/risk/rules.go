package risk

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tyba/internal/api"
	"tyba/internal/lang"
	"tyba/internal/paths"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/place"
	"tyba/internal/risk/program"
	"tyba/internal/tool"
)

// A Rule raises the calls that it matches to red, or refuses them. No grant or permission passes those.
type Rule struct {
	// One of these is set: the beginning of a command, a glob of tools, or a glob of paths that a call changes.
	Command, Tool, Path string
	Refuses             bool
	// Message is for the person and the agent.
	Message string
	// FromRepository is set unless the rule is the user's own.
	FromRepository bool
}

func (r Rule) finding() api.Finding {
	subject := cmp.Or(r.Command, r.Tool, r.Path)
	switch {
	case r.Refuses && r.FromRepository:
		return refused("user-refused", lang.Say("the repository's rules refuse {1}", subject))
	case r.Refuses:
		return refused("user-refused", lang.Say("your settings refuse {1}", subject))
	case r.FromRepository:
		return red("user-red", lang.Say("{1} is red in the repository's rules", subject))
	default:
		return red("user-red", lang.Say("{1} is red in your settings", subject))
	}
}

// A ruleSet has the rules by what they match, ready for matching.
type ruleSet struct {
	commands []commandRule
	paths    []pathRule
	tools    []Rule
}

type commandRule struct {
	Rule
	prefix prefix
}

type pathRule struct {
	Rule
	// glob is folded. Unless it is absolute, it starts at the top of any work tree of the project.
	glob string
}

func newRuleSet(rules []Rule, places *place.Map) (set ruleSet) {
	for _, r := range rules {
		switch {
		case r.Command != "":
			set.commands = append(set.commands, commandRule{r, newPrefix(r.Command, places.Home)})
		case r.Tool != "":
			set.tools = append(set.tools, r)
		default:
			for _, glob := range spellings(r.Path, places) {
				set.paths = append(set.paths, pathRule{r, place.Fold(glob)})
			}
		}
	}
	return set
}

// spellings returns a glob as it is written, and with the links in its fixed part resolved, as judged paths are.
func spellings(written string, places *place.Map) []string {
	glob := strings.TrimSuffix(places.Expand(written), "/")
	if !strings.Contains(glob, "/") {
		return []string{"**/" + glob}
	}
	fixed, rest := doublestar.SplitPattern(glob + "/**")
	return []string{path.Clean(glob), path.Join(places.View().Resolve(place.Join(places.Root, fixed)), rest)}
}

func (j *judge) raise(r Rule) {
	f := j.fit(r.finding())
	if j.guessed {
		f.Reason = lang.Say("the script may change {1}, which a rule covers", r.Path)
	}
	j.raised.add(f)
	if r.Message != "" && !slices.Contains(j.advice, r.Message) {
		f.Reason = lang.Say("the rule says: {1}", r.Message)
		j.raised.add(f)
		j.advice = append(j.advice, r.Message)
	}
}

func (j *judge) applyCommandRules(command program.Command) {
	j.span, j.guessed = api.Span{Start: command.Start, End: command.End}, false
	for _, r := range j.rules.commands {
		if r.prefix.matches(command.Words()) {
			j.raise(r.Rule)
		}
	}
}

// applyToolRules also lets the name of an MCP server stand for its tools.
func (j *judge) applyToolRules(call tool.Call) {
	for _, r := range j.rules.tools {
		glob, name := strings.ToLower(r.Tool), strings.ToLower(call.Name)
		if fits(glob, name) || strings.HasPrefix(glob, "mcp__") && fits(glob+"__*", name) {
			j.raise(r)
		}
	}
}

func (j *judge) applyPathRules(e effect.Effect, s location) {
	if e.Kind != effect.Write && e.Kind != effect.Delete && e.Kind != effect.Rewrite {
		return
	}
	for _, r := range j.rules.paths {
		if r.matches(s) && len(e.Names) == 0 || (e.Reach >= effect.Tree || e.Kind != effect.Write) && j.matchesBelow(r, s, e.Names) {
			j.raise(r.Rule)
		}
	}
}

// matches reports whether a place is one that the rule names, or lies in one.
func (r pathRule) matches(s location) bool {
	subject := place.Fold(s.rel)
	if place.IsAbs(r.glob) {
		subject = place.Fold(s.path)
	} else if s.zone != place.Project {
		return false
	}
	return doublestar.MatchUnvalidated(r.glob, subject) || doublestar.MatchUnvalidated(r.glob+"/**", subject)
}

// matchesBelow reports whether the rule names something in a directory, among the files that these globs pick.
func (j *judge) matchesBelow(r pathRule, dir location, names []string) (found bool) {
	// Only the part of the tree that the rule can name is walked.
	fixed, _ := doublestar.SplitPattern(r.glob)
	if !place.IsAbs(fixed) {
		fixed = path.Join(place.Fold(j.worktreeOf(dir)), fixed)
	}
	if folded := place.Fold(dir.path); !paths.Under(fixed, folded) && !paths.Under(folded, fixed) || j.isProduct(dir) && !r.matches(dir) {
		return false
	}
	j.view.Walk(dir.path, func(p string, entry fs.DirEntry) {
		picked := !slices.ContainsFunc(names, func(glob string) bool { return !picks(glob, entry.Name()) })
		found = found || picked && r.matches(j.locate(p))
	})
	if !found && j.view.Exhausted() {
		j.add(yellow("unknown-files", lang.Say("may change any file under {1}", j.view.Short(dir.path))))
	}
	return found
}

// worktreeOf returns the top of the work tree that holds a place, or for one outside the project its own.
func (j *judge) worktreeOf(s location) string {
	switch {
	case s.zone != place.Project:
		return j.view.Root
	case s.rel == ".":
		return s.path
	}
	return strings.TrimSuffix(s.path, "/"+s.rel)
}
