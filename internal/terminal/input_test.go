package terminal

import (
	"slices"
	"strings"
	"testing"
)

func TestInputsAreWholeHoweverTheyArrive(t *testing.T) {
	t.Parallel()
	want := []string{
		"a", "é", "\x11", "\x1b[A", "\x1bOQ", "\x1bx", "\x1b\r", "\x1b[13;2u", "\x1b[<0;3;4M", "\x1b[M y\x11", "\x1b[?1;2c",
		"\x1b]l\x11y\x1b\\", "\x1bP>|\x11y\x1b\\", pasteStart + "\x11y\x1b[A\r" + pasteEnd,
	}
	stream := strings.Join(want, "")
	for cut := range len(stream) {
		var keys keyboard
		var got []string
		for _, input := range append(keys.split([]byte(stream[:cut])), keys.split([]byte(stream[cut:]))...) {
			got = append(got, string(input))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("cut at %d: got %q", cut, got)
		}
	}
}

func TestEscapeIsNotDelayed(t *testing.T) {
	t.Parallel()
	var keys keyboard
	if got := keys.split([]byte{esc}); len(got) != 1 || keys.timeout() != 0 {
		t.Errorf("got %q and a wait of %v", got, keys.timeout())
	}
}

func TestParseMark(t *testing.T) {
	t.Parallel()
	for sequence, want := range map[string]Mark{
		"\x1b]133;A\a":                                  {Kind: 'A'},
		"\x1b]133;D;1;aid=me\x1b\\":                     {Kind: 'D', Author: "me"},
		"\x1b]133;C;aid=me;tyba_command=a;aid=you; b\a": {Kind: 'C', Author: "me", Command: "a;aid=you; b"},
		"\x1b]133;\a":                                   {},
		"\x1b]1337;A\a":                                 {},
		"\x1b[133m":                                     {},
	} {
		if got, ok := ParseMark([]byte(sequence)); got != want || ok != (want != Mark{}) {
			t.Errorf("ParseMark(%q) = %+v, %v", sequence, got, ok)
		}
	}
}
