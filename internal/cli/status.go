package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"tyba/internal/control"
	"tyba/internal/describe"
	"tyba/internal/display"
	"tyba/internal/gate"
	"tyba/internal/lang"
	"tyba/internal/risk"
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
			_, err := io.WriteString(cmd.OutOrStdout(), statusLine(snapshot, lang.Choose(settings.Language, os.Getenv)))
			return err
		case len(snapshot.Sessions) == 0:
			tell("no session is running\nstart one with `tyba claude`, `tyba codex` or `tyba demo`")
			return nil
		}
		return printSessions(cmd.OutOrStdout(), snapshot.Sessions)
	}
	return cmd
}

func printSessions(w io.Writer, sessions []control.Session) error {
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

func guard(s control.Session) string {
	switch {
	case !s.Gated:
		return "NO GATE"
	case s.Jailed:
		return "gated, jailed"
	}
	return "gated"
}

// statusLine counts what needs a person first. It has no outside text, since tmux would obey a "#[…]" in it.
func statusLine(snapshot control.Snapshot, l lang.Language) string {
	var red, input, running, idle, suspended, ungated, down int
	for _, r := range snapshot.Pending {
		if r.Risk >= risk.Red {
			red++
		}
	}
	for _, s := range snapshot.Sessions {
		switch {
		case !s.Gated && s.Agent == "", s.Status.Ended():
		case !s.Gated:
			ungated++
		case s.Suspended:
			suspended++
		case s.Status == gate.AwaitingInput:
			input++
		case s.Status == gate.Idle:
			idle++
		case s.Status != gate.AwaitingApproval:
			running++
		}
	}
	for _, link := range snapshot.Links {
		if !link.Up {
			down++
		}
	}
	waiting := l.Say("{1} waiting", strconv.Itoa(len(snapshot.Pending)))
	if red > 0 {
		waiting += " (" + l.Say("{1} red", strconv.Itoa(red)) + ")"
	}
	var counts []string
	add := func(count int, text string) {
		if count > 0 {
			counts = append(counts, text)
		}
	}
	add(len(snapshot.Pending), waiting)
	add(input, l.Say("{1} awaiting input", strconv.Itoa(input)))
	add(running, l.Say("{1} running", strconv.Itoa(running)))
	add(idle, l.Say("{1} idle", strconv.Itoa(idle)))
	add(suspended, l.Say("{1} suspended", strconv.Itoa(suspended)))
	add(ungated, l.Say("{1} with no gate", strconv.Itoa(ungated)))
	add(down, l.Say("{1} offline", strconv.Itoa(down)))
	if len(counts) == 0 {
		return ""
	}
	return "tyba: " + strings.Join(counts, ", ") + "\n"
}
