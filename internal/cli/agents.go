package cli

import (
	"github.com/spf13/cobra"

	"tyba/internal/agent"
	"tyba/internal/agent/claude"
	"tyba/internal/agent/codex"
)

// agents are those that tyba can gate.
var agents = []agent.Agent{claude.Agent{}, codex.Agent{}}

// agentNamed is nil for a name that is no agent's. A config file has no such name.
func agentNamed(name string) agent.Agent {
	for _, a := range agents {
		if a.Name() == name {
			return a
		}
	}
	return nil
}

func init() {
	for _, a := range agents {
		register(func() *cobra.Command { return agentCommand(a) })
	}
}

func agentCommand(a agent.Agent) *cobra.Command {
	return launching(&cobra.Command{
		Use:                a.Name() + " [ARGS…]",
		Short:              "Start " + a.Title() + " behind the gate",
		Long:               "Start " + a.Title() + " behind the gate. The arguments are the agent's; tyba's own flags come before its name.",
		DisableFlagParsing: true,
		RunE:               func(cmd *cobra.Command, args []string) error { return launchAgent(cmd, a, args, settledRepository{}) },
	})
}
