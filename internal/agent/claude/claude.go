// Package claude is what is particular to Claude Code: its arguments, its
// settings file, and how it asks.
package claude

import (
	"path/filepath"
	"slices"

	"tyba/internal/agent"
	"tyba/internal/hook"
	"tyba/internal/lang"
)

// Agent is Claude Code.
type Agent struct{}

// Name implements [agent.Agent].
func (Agent) Name() string { return "claude" }

// Title implements [agent.Agent].
func (Agent) Title() string { return "Claude Code" }

// Release implements [agent.Agent].
func (Agent) Release() agent.Release {
	return agent.Release{Oldest: agent.Version{2, 1, 295}, Package: "@anthropic-ai/claude-code", Native: "claude*"}
}

// Home returns the directory of Claude Code's own configuration.
func Home(p agent.Program) string {
	if dir := p.Getenv("CLAUDE_CONFIG_DIR"); dir != "" {
		return dir
	}
	return filepath.Join(p.HomeDir(), ".claude")
}

// settingsFiles are the user's file and then the project's, from the lowest rank to the highest.
func settingsFiles(p agent.Program, root string) []string {
	// The first two are one file when the project is the home directory.
	return slices.Compact([]string{
		filepath.Join(Home(p), "settings.json"),
		filepath.Join(root, ".claude", "settings.json"),
		filepath.Join(root, ".claude", "settings.local.json"),
	})
}

// Allow implements [agent.Dialect].
func (Agent) Allow(event agent.Event, approved bool) hook.Reply {
	// Of hooks that rewrite a call the last to finish wins, and one that waited for a
	// person is last: repeating the input makes what they read the thing that runs.
	// For a question, input in the reply would count as its answer.
	if approved && !isQuestion(event.Tool) {
		return agent.Allow(event.Name, event.Input)
	}
	return agent.Allow(event.Name, nil)
}

// Why implements [agent.Dialect].
func (Agent) Why(event agent.Event) agent.Ask {
	if isQuestion(event.Tool) {
		return agent.Ask{Kind: agent.Question}
	}
	return agent.Ask{
		Kind:   agent.OwnRule,
		Reason: lang.Say("Claude Code itself asks, because of an ask rule, a protected path or plan mode"),
	}
}

func isQuestion(tool string) bool {
	return tool == "AskUserQuestion" || tool == "ExitPlanMode" || tool == "EnterPlanMode"
}
