package cli

import (
	"github.com/spf13/cobra"

	"tyba/internal/agent"
	"tyba/internal/agent/agents"
)

func init() {
	for _, a := range agents.All() {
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
