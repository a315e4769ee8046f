package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestARuleThatCouldNotWorkIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		"[[rules]]\nverdict = 'red'":                                                            "rule 1 needs exactly one of",
		"[[rules]]\ncomand = 'x'\nverdict = 'red'":                                              "rule 1 needs exactly one of",
		"[[rules]]\ncommand = 'x'\npath = 'y'\nverdict = 'red'":                                 "rule 1 needs exactly one of",
		"[[rules]]\ncommand = 'x'":                                                              `write "red" or "refused"`,
		"[[rules]]\ncommand = 'x'\nverdict = 'allow'":                                           "only tightens",
		"[[rules]]\ntool = 'Bash(git push)'\nverdict = 'red'":                                   "rule 1, tool",
		"[[rules]]\npath = '$HOME/x'\nverdict = 'red'":                                          "rule 1, path",
		"[[rules]]\ncommand = 'pip\u00a0install'\nverdict = 'red'":                              "U+00A0",
		"[[rules]]\ncommand = 'x'\nverdict = 'red'\njail = true":                                "write jail above the first [table]",
		"[[rules]]\ncommand = 'x'\nverdict = 'red'\ngrants = ['pr']":                            "write grants above the first [table]",
		"[[rule]]\ncommand = 'x'\nverdict = 'red'":                                              "[[rules]]",
		"[[risk.rules]]\npath = 'x'\nverdict = 'red'":                                           "[[rules]]",
		"rules = ['pip install']":                                                               "[[rules]]",
		"[[rules]]\ntool = 'x'\nverdict = 'red'\nmessage = '" + strings.Repeat("é", 1001) + "'": "over 1000 characters",
	} {
		if _, _, err := parse("config.toml", []byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.80q: got %v, want %q", text, err, want)
		}
	}
}
