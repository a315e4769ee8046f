package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"tyba/internal/display"
	"tyba/internal/doctor"
	"tyba/internal/launch"
)

func doctorCommand(app *app) *cobra.Command {
	var asJSON, repair bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Prove the gate on the installed agents, and find what weakens it",
		Long: `Run each installed agent against a scripted model on loopback, in a scratch home and project, and check
on disk that an allowed call runs, that a denied call does not, and that a call whose hook dies does not.
It spends no tokens. Then look for what weakens the gate in your real set-up.

The exit code is 1 if the gate does not hold, or could not be proven to.

With --repair, only check the history. If it is damaged, keep a copy of it, salvage what can be read and say
what is lost. End your sessions first.`,
		GroupID: groupManage,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if repair {
				return repairHistory(cmd.Context(), app, asJSON)
			}
			dir, err := app.dir()
			if err != nil {
				return err
			}
			progress := doctorProgress{app.out}
			if asJSON {
				progress.out = io.Discard
			}
			fmt.Fprint(progress.out, "Running each installed agent against a scripted model (seconds, no tokens).\n\n")
			ctx, stop := launch.Interruptible(cmd.Context())
			defer stop()
			report, err := doctor.Run(ctx, doctor.Checks(dir, app.env), progress)
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(app.out, report)
			} else {
				_, err = fmt.Fprintf(app.out, "\n%s\n", report.Summary())
			}
			if err == nil && !report.OK {
				return exitCode(exitFailed)
			}
			return err
		},
	}
	addJSONFlag(cmd, &asJSON)
	cmd.Flags().BoolVar(&repair, "repair", false, "salvage a damaged history")
	return cmd
}

// doctorProgress prints each check's title while it runs, and then its findings.
type doctorProgress struct{ out io.Writer }

func (p doctorProgress) Waiting(check doctor.Check) { fmt.Fprintln(p.out, display.Line(check.Title)) }

func (p doctorProgress) Found(findings []doctor.Finding) {
	const indent = "\n           "
	for _, f := range findings {
		text := f.Message
		if f.Remedy != "" {
			text += "\n→ " + f.Remedy
		}
		fmt.Fprintf(p.out, "  %-8s %s\n", f.Status, strings.ReplaceAll(display.Text(text), "\n", indent))
	}
}
