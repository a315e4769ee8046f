package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tyba/internal/api"
	"tyba/internal/display"
	"tyba/internal/grant"
)

func init() { register(pendingCommand) }

func pendingCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "pending",
		Short:   "List the requests that wait for an answer",
		GroupID: groupAnswer,
		Args:    cobra.NoArgs,
	}
	addJSONFlag(cmd, &asJSON)
	connect := addConnector(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		snapshot, err := connect.snapshot(cmd.Context())
		if err != nil {
			return err
		}
		for _, s := range snapshot.Sessions {
			if s.Suspended {
				tell("session %s is suspended, so its requests are not listed", display.Line(string(s.ID)))
			}
		}
		if asJSON {
			return printJSON(cmd.OutOrStdout(), snapshot.Pending)
		}
		if len(snapshot.Pending) == 0 {
			tell("nothing is waiting")
		}
		for _, request := range snapshot.Pending {
			printRequest(cmd.OutOrStdout(), request)
		}
		return nil
	}
	return cmd
}

func printRequest(w io.Writer, r api.Request) {
	heading := fmt.Sprintf("%s  %s  %s %s in %s, for %s", r.ID, r.Risk, r.Agent, r.Session, r.Cwd, time.Since(r.Since).Round(time.Second))
	fmt.Fprintln(w, display.Line(heading))
	call := []string{callLine(r.Tool, r.Summary)}
	if r.Command != "" {
		// Whole, and behind a margin that none of its lines can pass for tyba's own.
		call = []string{"$ " + strings.ReplaceAll(display.Text(r.Command), "\n", "\n    > ")}
	}
	for _, line := range append(call, explain(r)...) {
		fmt.Fprintln(w, "    "+line)
	}
}

// explain returns the lines that say why a request asks, what is at stake and what "always" would grant.
func explain(r api.Request) []string {
	var lines []string
	for _, reason := range r.Reasons {
		lines = append(lines, "- "+display.Line(reason))
	}
	for _, stake := range r.Stakes {
		lines = append(lines, "at stake: "+display.Line(stake.String()))
	}
	if len(r.Grants) > 0 {
		lines = append(lines, "--always would grant: "+display.Line(grant.Join(r.Grants)))
	}
	return lines
}

// callLine names a call on one line.
func callLine(tool, summary string) string {
	if !strings.HasPrefix(summary, tool) {
		summary = tool + ": " + summary
	}
	return display.Line(summary)
}
