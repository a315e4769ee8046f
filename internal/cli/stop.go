package cli

import (
	"github.com/spf13/cobra"

	"tyba/internal/api"
)

func init() { register(stopCommand) }

func stopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "stop SESSION",
		Short:   "End a session's agent and everything that it started",
		GroupID: groupAnswer,
		Args:    cobra.ExactArgs(1),
	}
	connect := addConnector(cmd)
	cmd.ValidArgsFunction = completeSessions(connect)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return connect.withSession(cmd.Context(), args[0], func(client api.Client) error {
			return client.Stop(cmd.Context(), api.SessionID(args[0]))
		})
	}
	return cmd
}
