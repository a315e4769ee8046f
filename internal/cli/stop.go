package cli

import (
	"github.com/spf13/cobra"

	"tyba/internal/api"
)

func stopCommand(app *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "stop SESSION",
		Short:   "End a session's agent and everything that it started",
		GroupID: groupAnswer,
		Args:    cobra.ExactArgs(1),
	}
	connect := addConnector(app, cmd)
	cmd.ValidArgsFunction = completeSessions(connect)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		client, err := connect.clientForSession(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return client.Stop(cmd.Context(), api.SessionID(args[0]))
	}
	return cmd
}
