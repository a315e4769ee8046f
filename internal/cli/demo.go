package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"tyba/internal/agent"
	"tyba/internal/demo"
	"tyba/internal/launch"
)

func demoCommand(app *app) *cobra.Command {
	return launching(&cobra.Command{
		Use:   "demo",
		Short: "Try the gate on a scripted agent; needs no agent, key or network",
		Long: `Run a scripted agent in a scratch repository. Its green, yellow and red calls go through
the real hook and gate, and are harmless even when you approve them.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			launcher, err := app.launcher()
			if err != nil {
				return err
			}
			dir, err := demo.NewRepository()
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			plan := launcher.Locate(launch.Command{
				Agent:      demo.Agent{},
				Program:    agent.Program{Path: launcher.Binary, Dir: dir, Env: app.env},
				Invocation: agent.Invocation{NoPrompts: true},
			})
			err = exitAs(launcher.Run(cmd.Context(), plan))
			// Grants for the scratch repository would outlive it for nothing.
			if by, refusal := launcher.Registry.Person(); refusal == nil {
				err = errors.Join(err, launcher.Registry.Store().RevokeProject(by, plan.Project.Key()))
			}
			return err
		},
	})
}

func demoAgentCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:    demo.Verb + " HOOK WAITING",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE:   func(cmd *cobra.Command, args []string) error { return demo.Play(app.out, args[0], args[1]) },
	}
}
