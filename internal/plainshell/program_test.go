package plainshell

import (
	"strings"
	"testing"
)

func TestRunBy(t *testing.T) {
	for args, want := range map[string]Program{
		"claude --resume":                  "claude",
		"/opt/bin/codex":                   "codex",
		"node /usr/lib/codex/bin/codex.js": "codex",
		"/bin/sh /usr/local/bin/claude":    "claude",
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
		"claude":                   "claude",
		"DEBUG=1 bin/codex 'a; b'": "codex",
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
