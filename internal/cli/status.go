package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"tyba/internal/api"
	"tyba/internal/describe"
	"tyba/internal/display"
	"tyba/internal/lang"
)

func init() { register(statusCommand) }

func statusCommand() *cobra.Command {
	var asJSON, short bool
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "List the running sessions",
		Example: `  tmux set -g status-right '#(tyba status --short)'`,
		GroupID: groupAnswer,
		Args:    cobra.NoArgs,
	}
	addJSONFlag(cmd, &asJSON)
	cmd.Flags().BoolVar(&short, "short", false, "print one line of counts for a status line, and nothing without sessions")
	connect := addConnector(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if asJSON && short {
			return usagef("give --json or --short, not both")
		}
		snapshot, err := connect.snapshot(cmd.Context())
		switch {
		case err != nil:
			return err
		case asJSON:
			return printJSON(cmd.OutOrStdout(), snapshot.Sessions)
		case short:
			settings, _ := loadSettings() // a status line has no room for the error, which every launch gives
			_, err := io.WriteString(cmd.OutOrStdout(), describe.StatusLine(lang.Choose(settings.Language, os.Getenv), snapshot))
			return err
		case len(snapshot.Sessions) == 0:
			tell("no session is running\nstart one with `tyba claude`, `tyba codex` or `tyba demo`")
			return nil
		}
		return printSessions(cmd.OutOrStdout(), snapshot.Sessions)
	}
	return cmd
}

func printSessions(w io.Writer, sessions []api.Session) error {
	var rows [][]string
	var remarks strings.Builder
	for _, s := range sessions {
		status := string(s.Status)
		if s.Suspended {
			status = "Suspended"
		}
		rows = append(rows, []string{string(s.ID), cmp.Or(s.Agent, "shell"), status, guard(s), strconv.Itoa(s.PID), describe.Place(s.Host, s.Project), s.Branch})
		for _, remark := range s.Remarks() {
			fmt.Fprintln(&remarks, display.Line(string(s.ID)+": "+remark.String()))
		}
	}
	err := printTable(w, []string{"ID", "AGENT", "STATUS", "GATE", "PID", "PROJECT", "BRANCH"}, rows)
	if err == nil && remarks.Len() > 0 {
		_, err = fmt.Fprint(w, "\n", &remarks)
	}
	return err
}

func guard(s api.Session) string {
	switch {
	case !s.Gated:
		return "NO GATE"
	case s.Jailed:
		return "gated, jailed"
	}
	return "gated"
}
