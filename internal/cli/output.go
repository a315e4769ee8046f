package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"tyba/internal/display"
)

// tell writes a message to standard error. Its further lines are hints, and are indented.
func tell(format string, args ...any) {
	message := display.Text(fmt.Sprintf(format, args...))
	fmt.Fprintln(os.Stderr, "tyba: "+strings.ReplaceAll(message, "\n", "\n      "))
}

func tellAll(messages []string) {
	for _, message := range messages {
		tell("%s", message)
	}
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
