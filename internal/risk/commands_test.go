//go:build unix

package risk

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tyba/internal/api"
)

const arrow = " ⇒ "

// A row is one command of the tables, whose format is in testdata/commands/README.md.
type row struct{ where, command, want string }

func readRows(t testing.TB) []row { return readTables(t, "testdata/commands") }

func readTables(t testing.TB, dir string) (rows []row) {
	t.Helper()
	files, err := filepath.Glob(dir + "/*.txt")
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

func TestWhatGrantsPass(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"node_modules/.bin/eslint", ".venv/bin/pytest", ".venv/.gitignore", "data/app.db"} {
		f.write(name, "*")
	}
	f.write(".git/info/exclude", "node_modules\n")
	f.write("../python/bin/python3.13", "")
	f.link(".venv/bin/python", f.home+"/python/bin/python3.13")
	for _, r := range readTables(t, "testdata/grants") {
		outcome, names, _ := strings.Cut(r.want, " with ")
		held, err := f.ParseGrants(strings.Split(names, ", "))
		must(t, err)
		if rest, _ := f.shell(r.command).Given(held); (rest.Level() == api.Green) != (outcome == "passes") {
			t.Errorf("%s: %s\n\tshould be among what %s: %v", r.where, r.command, r.want, rest.Reasons())
		}
	}
}
