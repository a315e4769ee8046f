package terminal

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// seed adds streams that hold every kind of sequence, whole and broken, each with a length to cut them by.
func seed(f *testing.F) {
	for i, stream := range []string{
		"plain ação 日本語\r\n\xff\xe6\x97",
		"\x1b[1;31mred\x1b[m\x1b[2;6r\x1b[4h\x1b(0q\x1b7\x1b[9999b\x1b[6n\x1b[c",
		enterAlternate + "\x1b[>1u\x1b[>4;2m\x1b[?1000;1006;2004h\x1b[?25l\x1b[5 qx\x1b[<u" + leaveAlternate + "\x1bc",
		"\x1b]0;title\a\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\\x1b]4;1;#000000\a\x1b]11;?\a\x1b]0;unfinished",
		"\x1bPtmux;\x1b\x1b]9;hi\a\x1b\\\x1b_G\x18\x1b[\x1b[1\x1a\x05\x1b",
		"\x1b]133;C;aid=me;tyba_command=claude\a\x1b]133;\x1b\\",
		"\x11y\x1bx\x1bOQ\x1b[M y\x11\x1b[113;5u\x1b\x1b[A" + pasteStart + "a\r\x1b[2" + pasteEnd + "01~",
	} {
		f.Add([]byte(stream), uint8(3*i))
	}
}

func chunks(stream []byte, cut uint8) [][]byte {
	return slices.Collect(slices.Chunk(stream, int(cut)+1))
}

// However input arrives, every byte comes out once and in order.
func FuzzKeyboard(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, stream []byte, cut uint8) {
		var keys keyboard
		var inputs []Input
		for _, chunk := range chunks(stream, cut) {
			inputs = append(inputs, keys.split(chunk)...)
		}
		if keys.timeout() > 0 {
			inputs = append(inputs, keys.flush()...)
		}
		empty := func(input Input) bool { return len(input) == 0 }
		if !bytes.Equal(slices.Concat(inputs...), stream) || slices.ContainsFunc(inputs, empty) {
			t.Errorf("%q came out as %q", stream, inputs)
		}
	})
}

// However output arrives, it passes as it is and leaves the same settings.
func FuzzOutput(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, stream []byte, cut uint8) {
		var atOnce, inParts bytes.Buffer
		whole, parted := newScreen(&atOnce, testSize, true), newScreen(&inParts, testSize, true)
		whole.onSequence = func(sequence []byte) { ParseMark(sequence) }
		whole.write(stream)
		for _, chunk := range chunks(stream, cut) {
			parted.write(chunk)
		}
		if got := inParts.String() + string(parted.joiner.rest); got != strings.ReplaceAll(string(stream), "\x05", "") {
			t.Errorf("%q passed as %q", stream, got)
		}
		if got, want := parted.settings.leave(), whole.settings.leave(); got != want {
			t.Errorf("%q is undone by %q in parts, and by %q at once", stream, got, want)
		}
	})
}

// Whatever a program prints, nothing but queries and titles passes a cover.
func FuzzCover(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, stream []byte, cut uint8) {
		var terminal bytes.Buffer
		s := newScreen(&terminal, testSize, true)
		s.write(stream[:min(int(cut), len(stream))])
		s.cover([]string{"the card"})
		terminal.Reset()
		for _, chunk := range chunks(stream, cut) {
			s.write(chunk)
		}
		for piece := range pieces(terminal.Bytes()) {
			if !isQuery(piece) && !isTitle(piece) {
				t.Errorf("%q sent %q past the cover", stream, piece)
			}
		}
		s.text()
		s.uncover()
	})
}

// No text can end its own paste or hold a key.
func FuzzBracketed(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, stream []byte, _ uint8) {
		var keys keyboard
		inputs := keys.split(bracketed(string(stream)))
		if len(inputs) != 1 {
			t.Fatalf("%q is pasted as %q", stream, inputs)
		}
		isKey := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if text, ok := inputs[0].Paste(); !ok || !utf8.ValidString(text) || strings.ContainsFunc(text, isKey) {
			t.Errorf("%q is pasted as %q", stream, inputs)
		}
	})
}
