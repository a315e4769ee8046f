package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"tyba/internal/agent/agents"
	"tyba/internal/consent"
	"tyba/internal/control"
	"tyba/internal/project"
)

func init() { register(runCommand) }

func runCommand() *cobra.Command {
	return launching(&cobra.Command{
		Use:   "run [ARGS…]",
		Short: "Start the default agent behind the gate",
		Long: `Start the default agent behind the gate: that of the repository's .tyba/config.toml if you have trusted it,
else that of your own settings, else Claude Code. The arguments are the agent's.`,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, dir, err := settingsHere()
			if err != nil {
				return err
			}
			var repository settledRepository
			err = withLocal(cmd.Context(), func(local *control.Local) (err error) {
				repository, err = settleRepository(local, project.Find(dir), func(file consent.File) bool {
					// The arguments are read as the agent that the file proposes would read them.
					invocation, err := agents.Named(cmp.Or(file.Agent.Default, settings.Agent.Default)).Parse(args)
					return err == nil && !invocation.Batch && onTerminal() && local.RequirePerson() == nil
				})
				return err
			})
			if err != nil {
				return err
			}
			return launchAgent(cmd, agents.Named(cmp.Or(repository.Default, settings.Agent.Default)), args, repository)
		},
	})
}
