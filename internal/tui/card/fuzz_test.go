package card

import (
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"tyba/internal/terminal"
	"tyba/internal/tui/request"
)

// Without the leader no inputs answer, and none that is kept for the agent is a key.
func FuzzInput(f *testing.F) {
	for _, inputs := range []string{
		"y|\r|\x1b[13;2u|\x7f|é|\x15", "\x1b[200~\x11y\x1b[201~|y", "\x1b[<0;3;4M|\x1b[<64;1;1M|\x1b[M y\x11|n",
		"\x1b[1;2R|\x1b]11;rgb:0/0/0\a|\x1bP>|\x1b[121;1:2;3u|\x1b[27;5;121~", "\x1c|y|\x1c|\x1a|\x1b|\xff",
	} {
		f.Add(inputs)
	}
	f.Fuzz(func(t *testing.T, inputs string) {
		atDesk(t, func(d *desk) {
			d.shown("a")
			for input := range strings.SplitSeq(inputs, "|") {
				if key, ok := decode(terminal.Input(input)).(tea.KeyPressMsg); input != "" && (!ok || !request.IsLeader(key)) {
					d.press(input)
					d.pause(time.Second)
				}
			}
			d.settle("a")
			isKey := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
			if len(d.answers) > 0 || strings.ContainsFunc(d.inserted, isKey) {
				d.Errorf("%q answered %q and kept %q", inputs, d.answers, d.inserted)
			}
		})
	})
}
