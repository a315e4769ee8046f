// Package claude is what is particular to Claude Code: its arguments, its
// settings file, and how it asks.
package claude

import (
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
