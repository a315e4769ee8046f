// Package codex is what is particular to Codex: its arguments, the overrides
// that carry tyba's hooks, the preflight that confirms them, and how it asks.
package codex

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"tyba/internal/agent"
	"tyba/internal/hook"
	"tyba/internal/lang"
)

// Agent is Codex.
type Agent struct{}

// Name implements [agent.Agent].
func (Agent) Name() string { return "codex" }

// Title implements [agent.Agent].
func (Agent) Title() string { return "Codex" }

// Release implements [agent.Agent].
func (Agent) Release() agent.Release {
	return agent.Release{Oldest: agent.Version{0, 177, 0}, Package: "@openai/codex", Native: "vendor/*/bin/codex*"}
}

// Home returns the directory of Codex's own configuration.
func Home(p agent.Program) string {
	if home := p.Getenv("CODEX_HOME"); home != "" {
		return home
	}
	return filepath.Join(p.HomeDir(), ".codex")
}

// Allow implements [agent.Dialect].
func (Agent) Allow(event agent.Event, _ bool) hook.Reply {
	if event.Name == agent.PreToolUse {
		return agent.Pass() // Codex takes a bare "allow" here for a failed hook
	}
	return agent.Allow(event.Name, nil)
}

// Why implements [agent.Dialect].
func (Agent) Why(event agent.Event) agent.Ask {
	switch {
	case event.Tool == "write_stdin" || event.Tool == "Bash" && !isPlainRemoval(event.Input):
		return agent.Ask{Kind: agent.Escalation}
	case strings.HasPrefix(event.Tool, "mcp__"):
		return agent.Ask{Kind: agent.Routine, Reason: lang.Say("Codex itself asks before it uses an MCP tool")}
	}
	return agent.Ask{Kind: agent.Routine, Reason: lang.Say("Codex itself asks, because its approval policy does not cover this call")}
}

// isPlainRemoval recognises the forced rm that Codex asks about although it stays in the sandbox.
// An escalation that the model did not justify looks just the same, so this holds
// only for a command that could do nothing outside but what it spells out.
func isPlainRemoval(input json.RawMessage) bool {
	var call struct {
		Command       string  `json:"command"`
		Justification *string `json:"description"`
	}
	return json.Unmarshal(input, &call) == nil && call.Justification == nil &&
		strings.HasPrefix(call.Command, "rm ") && !strings.ContainsAny(call.Command, ";&|<>()$`\n")
}
