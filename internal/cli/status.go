package cli

import (
	"strconv"

	"github.com/spf13/cobra"
)

func init() { register(statusCommand) }

func statusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{Use: "status", Short: "List the running sessions", GroupID: groupAnswer, Args: cobra.NoArgs}
	addJSONFlag(cmd, &asJSON)
	connect := addConnector(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		snapshot, err := connect.snapshot(cmd.Context())
		switch {
		case err != nil:
			return err
		case asJSON:
			return printJSON(cmd.OutOrStdout(), snapshot.Sessions)
		case len(snapshot.Sessions) == 0:
			tell("no session is running\nstart one with `tyba claude`, `tyba codex` or `tyba demo`")
			return nil
		}
		var rows [][]string
		for _, s := range snapshot.Sessions {
			rows = append(rows, []string{string(s.ID), s.Agent, string(s.Status), strconv.Itoa(s.PID), s.Project})
		}
		return printTable(cmd.OutOrStdout(), []string{"ID", "AGENT", "STATUS", "PID", "PROJECT"}, rows)
	}
	return cmd
}
