package shell

import (
	"strings"
	"testing"
)

func TestRunBy(t *testing.T) {
	for args, want := range map[string]Program{
		"claude --resume":                  Claude,
		"/opt/bin/codex":                   Codex,
		"node /usr/lib/codex/bin/codex.js": Codex,
		"/bin/sh /usr/local/bin/claude":    Claude,
		"/usr/bin/ssh box claude":          SSH,
		"tyba claude":                      tyba,
		"man claude":                       "",
		"claude-monitor":                   "",
		"":                                 "",
	} {
		if got := runBy(strings.Fields(args)); got != want {
			t.Errorf("runBy(%q) = %q, want %q", args, got, want)
		}
	}
}

func TestStartedBy(t *testing.T) {
	for line, want := range map[string]Program{
		"claude":                   Claude,
		"DEBUG=1 bin/codex 'a; b'": Codex,
		"claude &":                 "",
		"claude; python3":          "",
		"echo claude":              "",
		"claude 'unfinished":       "",
	} {
		if got := startedBy(line); got != want {
			t.Errorf("startedBy(%q) = %q, want %q", line, got, want)
		}
	}
}
