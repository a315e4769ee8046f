package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"tyba/internal/agent"
	"tyba/internal/control"
	"tyba/internal/demo"
	"tyba/internal/dirs"
)

func init() { register(demoCommand, demoAgentCommand) }

func demoCommand() *cobra.Command {
	return launching(&cobra.Command{
		Use:   "demo",
		Short: "Try the gate on a scripted agent; needs no agent, key or network",
		Long: `Run a scripted agent in a scratch repository. Its green, yellow and red calls go through
the real hook and gate, and are harmless even when you approve them.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			binary, err := dirs.Binary()
			if err != nil {
				return err
			}
			dir, err := demo.NewRepository()
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			l, err := newLaunch(cmd, demo.Agent{}, agent.Program{Path: binary, Dir: dir, Env: os.Environ()}, agent.Invocation{NoPrompts: true})
			if err != nil {
				return err
			}
			err = l.run(cmd.Context())
			// Grants for the scratch repository would outlive it for nothing.
			return errors.Join(err, withLocal(cmd.Context(), func(local *control.Local) error {
				return local.Store().RevokeProject(l.project.Key())
			}))
		},
	})
}

func demoAgentCommand() *cobra.Command {
	return &cobra.Command{
		Use:    demo.Verb + " HOOK WAITING",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE:   func(cmd *cobra.Command, args []string) error { return demo.Play(cmd.OutOrStdout(), args[0], args[1]) },
	}
}
