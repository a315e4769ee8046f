package consent

import (
	"fmt"
	"slices"
	"strings"

	"tyba/internal/agent/agents"
	"tyba/internal/config"
	"tyba/internal/display"
	"tyba/internal/environ"
)

// Question is what a person is asked after [File.Describe].
const Question = "Trust this file?"

// Describe shows the file, or what has changed in it, and says in plain words what it would do in
// the environment env. That comes last, where no long file can scroll it away.
func (f File) Describe(env []string) string {
	heading, shown := "has settings for tyba:", f.Text
	if diff, trustedBefore := f.Changes(); trustedBefore && f.State != Trusted {
		heading, shown = "has changed since you trusted it:", diff
		if diff == "" {
			heading = "has changed since you trusted it, but only in its line endings or encoding."
		}
	}
	var text strings.Builder
	fmt.Fprintln(&text, display.Line(f.Path), heading)
	for line := range strings.Lines(shown) {
		line = strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")
		fmt.Fprintln(&text, "  │", display.Line(line))
	}
	fmt.Fprintf(&text, "This version (SHA-256 %.12s…) would:\n", f.Hash)
	for _, effect := range f.effects(env) {
		fmt.Fprintln(&text, "  -", strings.ReplaceAll(effect, "\n", "\n      "))
	}
	return text.String()
}

func (f File) effects(env []string) (effects []string) {
	if !f.Matters() {
		return []string{"change nothing"}
	}
	effects = describeRestrictions(f.Restrictions)
	if f.KeepsOldRules() {
		for _, old := range describeRestrictions(f.Decided().Restrictions) {
			if !slices.Contains(effects, old) {
				effects = append(effects, "no longer "+old)
			}
		}
	}
	if f.Agent.Default != "" {
		effects = append(effects, "make `tyba run` start "+agents.Named(f.Agent.Default).Title())
	}
	if len(f.Agent.Env.Allow) == 0 {
		return effects
	}
	allowed := environ.Wrap(f.Agent.Env.Allow)
	effects = append(effects, "give agents, and every command that they run, these variables of yours:\n"+allowed)
	passed, _ := environ.Policy{environ.FromRepository("", f.Agent.Env.Allow)}.Filter(env)
	_, added := environ.Base().Filter(passed)
	if len(added) > 0 && environ.Wrap(added) != allowed {
		effects = append(effects, "in this terminal, that adds:\n"+environ.Wrap(added))
	}
	return effects
}

func describeRestrictions(r config.Restrictions) (lines []string) {
	add := func(format, subject string) { lines = append(lines, fmt.Sprintf(format, display.Line(subject))) }
	for _, branch := range r.Risk.ProtectedBranches {
		add("protect the branch %s", branch)
	}
	for _, glob := range r.Risk.SecretPaths {
		add("treat %s as a secret", glob)
	}
	for _, rule := range r.AllRules() {
		subject := rule.Command + rule.Tool
		if rule.Path != "" {
			subject = "changes to " + rule.Path
		}
		if rule.Message != "" {
			subject += ", telling the agent: " + rule.Message
		}
		add(map[string]string{"red": "always ask about %s", "refused": "refuse %s"}[rule.Verdict], subject)
	}
	return slices.Compact(lines)
}
