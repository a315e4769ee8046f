package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"tyba/internal/agent"
	"tyba/internal/agent/claude"
	"tyba/internal/agent/codex"
)

// agents are those that tyba can gate.
var agents = []agent.Agent{claude.Agent{}, codex.Agent{}}

// agentNamed returns the agent of a name that a config file has accepted.
func agentNamed(name string) agent.Agent {
	return agents[slices.IndexFunc(agents, func(a agent.Agent) bool { return a.Name() == name })]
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
