package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"tyba/internal/display"
)

// tell writes a message to standard error. Its further lines are hints, and are indented.
func tell(format string, args ...any) {
	message := display.Text(fmt.Sprintf(format, args...))
	fmt.Fprintln(os.Stderr, "tyba: "+strings.ReplaceAll(message, "\n", "\n      "))
}

// printJSON writes a value as one line, in which nothing can steer a terminal.
func printJSON[T any](w io.Writer, value T) error {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, display.JSON(line.String()))
	return err
}

// printTable writes rows in aligned columns under a header. Every cell stays text.
func printTable(w io.Writer, header []string, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(header, "\t"))
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = display.Line(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

func addJSONFlag(cmd *cobra.Command, asJSON *bool) {
	cmd.Flags().BoolVar(asJSON, "json", false, "print JSON")
}

// onTerminal reports whether a person can both see and type.
func onTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// prompt asks a question and returns the line that is typed.
func prompt(question string) (string, error) {
	fmt.Fprint(os.Stderr, question+" ")
	// A terminal hands over a line at a time, so the buffer takes nothing that is typed ahead.
	line, err := bufio.NewReader(os.Stdin).ReadString('\n')
	return strings.TrimSpace(line), err
}

// confirm asks a question to which anything but yes is no.
func confirm(question string) bool {
	answer, err := prompt(question + " [y/N]")
	return err == nil && (strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"))
}

// requireYes fails unless the person confirms or has passed --yes. Otherwise says what then stays undone.
func requireYes(yes bool, question, otherwise string) error {
	switch {
	case yes:
	case !onTerminal():
		return errors.New(otherwise + ", since there is no terminal to confirm on\nrepeat with --yes")
	case !confirm(question):
		return errors.New(otherwise)
	}
	return nil
}
