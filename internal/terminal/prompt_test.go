package terminal

import (
	"strings"
	"testing"
)

func TestPasteable(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"one\r\ntwo\rthree\n\tfour":        "one\ntwo\nthree\n\tfour",
		"a\x1b[201~\x11y\x03b":             "ayb",
		"\x1b[2\x1b[201~01~":               "[201~",
		"\x1b[31mred\x1b[m \u009b1m \x7fé": "red 1m é",
		"bad \xff byte":                    "bad \uFFFD byte",
	} {
		if got := Pasteable(text); got != want {
			t.Errorf("Pasteable(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAPromptEndsWhereEnterSendsIt(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"read @main.go":    "read @main.go ",
		"use\n$skill":      "use\n$skill ",
		`in C:\`:           `in C:\ `,
		"/exit":            "/exit ",
		"read @main.go\n":  "read @main.go\n",
		"read @it, please": "read @it, please",
	} {
		if got := finished(text); got != want {
			t.Errorf("finished(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAMenuIsToldFromAPrompt(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		screen, pasted string
		want           bool
	}{
		{"Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n", "", true},
		{"│ ❯ Alpha\n\n↑/↓ to navigate · Enter to select", "", true},
		{"› Resume\n  enter continue · esc back · ^c quit", "", true},
		{"❯ 1. an earlier prompt\nenter to confirm\n───\n❯ \n───\n? for shortcuts", "", false},
		{"› 1. fix   this\n  2. and that\n? for shortcuts", "1. fix this\n2. and that", false},
		{"› 1. Trust and continue", "1. fix this", true},
	} {
		if got := showsMenu(strings.Split(tt.screen, "\n"), tt.pasted); got != tt.want {
			t.Errorf("a menu: %v, after the paste %q on\n%s", got, tt.pasted, tt.screen)
		}
	}
}
