package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tyba/internal/agent"
	"tyba/internal/agent/agents"
	"tyba/internal/config"
	"tyba/internal/display"
	"tyba/internal/doctor"
)

func init() { register(doctorCommand) }

// doctorChecks lists what doctor examines, in the order of its report.
func doctorChecks(settings config.Config, dir string) []doctor.Check {
	var checks []doctor.Check
	for _, a := range agents.All() {
		checks = append(checks, doctor.Agent(a, agent.Program{Dir: dir, Env: os.Environ()}))
	}
	return append(checks,
		doctor.Settings(dir),
		doctor.Files(),
		doctor.Jail(settings.Jail),
	)
}

type doctorReport struct {
	OK       bool             `json:"ok"`
	Findings []doctor.Finding `json:"findings"`
}

func (r doctorReport) summary() string {
	proven := slices.ContainsFunc(r.Findings, func(f doctor.Finding) bool {
		return f.Status == doctor.OK && agents.Named(f.Check) != nil
	})
	verdict := "The gate holds."
	if !r.OK {
		verdict = "Do not rely on the gate until the failures above are put right."
	} else if !proven {
		verdict = "No agent is installed, so nothing was proven."
	}
	if warnings := doctor.Count(r.Findings, doctor.Warning); warnings > 0 {
		verdict += fmt.Sprintf(" Warnings: %d.", warnings)
	}
	return verdict
}

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Prove the gate on the installed agents, and find what weakens it",
		Long: `Run each installed agent against a scripted model on loopback, in a scratch home and project, and check
on disk that an allowed call runs, that a denied call does not, and that a call whose hook dies does not.
It spends no tokens. Then look for what weakens the gate in your real set-up.

The exit code is 1 if the gate does not hold, or could not be proven to.`,
		GroupID: groupManage,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			settings, _, _ := config.Load() // one of the checks reports on it
			progress := doctorProgress{cmd.OutOrStdout()}
			if asJSON {
				progress.out = io.Discard
			}
			fmt.Fprint(progress.out, "Running each installed agent against a scripted model (seconds, no tokens).\n\n")
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			findings, err := doctor.Run(ctx, doctorChecks(settings, dir), progress)
			if err != nil {
				return err
			}
			report := doctorReport{OK: doctor.Count(findings, doctor.Failure) == 0, Findings: findings}
			if asJSON {
				err = printJSON(cmd.OutOrStdout(), report)
			} else {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "\n%s\n", report.summary())
			}
			if err == nil && !report.OK {
				return exitCode(exitFailed)
			}
			return err
		},
	}
	addJSONFlag(cmd, &asJSON)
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
