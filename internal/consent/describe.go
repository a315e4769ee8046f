package consent

import (
	"fmt"
	"strings"

	"tyba/internal/agent/agents"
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
	if !f.Decides() {
		return []string{"change nothing"}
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
