package card

import (
	"bytes"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"tyba/internal/terminal"
)

// A draft is what the person typed while the card was up. It is the agent's, and is given to it unsent.
type draft struct{ text []byte }

func (d *draft) add(text string) { d.text = append(d.text, terminal.Pasteable(text)...) }

func (d *draft) press(key tea.KeyPressMsg) {
	switch {
	case isControl(key, 'w'), key.Code == tea.KeyBackspace && key.Mod.Contains(tea.ModAlt):
		d.text = d.text[:bytes.LastIndexAny(bytes.TrimRight(d.text, " \n"), " \n")+1]
	case key.Code == tea.KeyBackspace, isControl(key, 'h'):
		_, last := utf8.DecodeLastRune(d.text)
		d.text = d.text[:len(d.text)-last]
	case isControl(key, 'u'):
		d.text = nil
	case isEnter(key), isControl(key, 'j'):
		if len(d.text) > 0 {
			d.add("\n")
		}
	default:
		d.add(key.Text)
	}
}

// take empties the draft and returns it.
func (d *draft) take() string {
	text := strings.TrimRight(string(d.text), "\n")
	d.text = nil
	return text
}

// tail returns no more of the draft's end than a line could show.
func (d *draft) tail(width int) string {
	return strings.ToValidUTF8(string(d.text[max(len(d.text)-width*utf8.UTFMax, 0):]), "")
}
