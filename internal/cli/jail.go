package cli

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"tyba/internal/agent"
	"tyba/internal/agent/agents"
	"tyba/internal/jail"
	"tyba/internal/lang"
	"tyba/internal/session"
)

func jailCommand(app *app) *cobra.Command {
	var agentName string
	var list bool
	cmd := &cobra.Command{
		Use:   "jail [flags] -- COMMAND [ARGS…]",
		Short: "Run a command in the jail, to find out why it fails there",
		Long: `Run a command with the files and variables that a jailed agent would have in this directory.
There is no gate. The exit code is the command's.`,
		Example: `  tyba jail -- npm test
  tyba jail --agent codex -- bash
  tyba jail --list`,
		GroupID: groupManage,
		RunE: func(cmd *cobra.Command, args []string) error {
			if list == (len(args) > 0) {
				return usagef("give either a command, as in `tyba jail -- npm test`, or --list")
			}
			launcher, err := app.launcher()
			if err != nil {
				return err
			}
			a := agents.Named(cmp.Or(agentName, launcher.Settings.Agent.Default))
			if a == nil {
				return usagef("there is no agent %q; use %s", agentName, agents.Choices("%s"))
			}
			return launcher.InJail(cmd.Context(), a, func(j *jail.Jail, inside agent.Program) error {
				if list {
					return printPlaces(app.out, j.Places())
				}
				inside.Path = args[0]
				broken := func(cause lang.Phrase) { app.Tell("%s", cause) }
				return exitAs(session.RunJailed(j, inside.Command(cmd.Context(), args[1:]...), broken))
			})
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&agentName, "agent", "", "show this `agent`'s files (default: your config's default agent)")
	cmd.Flags().BoolVar(&list, "list", false, "list what the jail has, and run nothing")
	return cmd
}

func printPlaces(w io.Writer, places []jail.Place) error {
	var rows [][]string
	for _, place := range places {
		rows = append(rows, []string{place.Access, place.Path})
	}
	return printTable(w, []string{"ACCESS", "PATH"}, rows)
}
