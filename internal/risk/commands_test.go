//go:build unix

package risk

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const arrow = " ⇒ "

// A row is one command of the tables, whose format is in testdata/commands/README.md.
type row struct{ where, command, want string }

func readRows(t testing.TB) (rows []row) {
	t.Helper()
	files, err := filepath.Glob("testdata/commands/*.txt")
	must(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		section := ""
		for i, line := range strings.Split(string(text), "\n") {
			switch {
			case line == "" || strings.HasPrefix(line, "# "):
			case strings.HasPrefix(line, "== "):
				section = line[len("== "):]
			case line[0] == '\t':
				rows[len(rows)-1].command += "\n" + line[1:]
			default:
				command, _, _ := strings.Cut(line, arrow)
				rows = append(rows, row{fmt.Sprintf("%s:%d", filepath.Base(file), i+1), command, section + line[len(command):]})
			}
		}
	}
	if len(rows) == 0 {
		t.Fatal("the tables are empty")
	}
	return rows
}

func TestCommands(t *testing.T) {
	f := newFixture(t)
	for _, r := range readRows(t) {
		expect(t, r.where+": "+r.command, f.shell(r.command), r.want)
	}
}
