package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tyba/internal/api"
	"tyba/internal/describe"
	"tyba/internal/display"
)

func pendingCommand(app *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "pending",
		Short:   "List the requests that wait for an answer",
		GroupID: groupAnswer,
		Args:    cobra.NoArgs,
	}
	addJSONFlag(cmd, &asJSON)
	connect := addConnector(app, cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		snapshot, err := connect.snapshot(cmd.Context())
		if err != nil {
			return err
		}
		for _, s := range snapshot.Sessions {
			if s.Suspended {
				app.Tell("session %s is suspended, so its requests are not listed", display.Line(string(s.ID)))
			}
		}
		if asJSON {
			return printJSON(app.out, snapshot.Pending)
		}
		if len(snapshot.Pending) == 0 {
			app.Tell("nothing is waiting")
		}
		for _, request := range snapshot.Pending {
			printRequest(app.out, request)
		}
		return nil
	}
	return cmd
}

func printRequest(w io.Writer, r api.Request) {
	heading := fmt.Sprintf("%s  %s  %s %s in %s, for %s", r.ID, r.Risk, r.Agent, r.Session, r.Cwd, time.Since(r.Since).Round(time.Second))
	fmt.Fprintln(w, display.Line(heading))
	call := []string{describe.CallLine(r.Tool, r.Summary)}
	if r.Command != "" {
		// Whole, and behind a margin that none of its lines can pass for tyba's own.
		call = []string{"$ " + strings.ReplaceAll(display.Text(r.Command), "\n", "\n    > ")}
	}
	for _, line := range append(call, describe.Explain(r)...) {
		fmt.Fprintln(w, "    "+line)
	}
}
