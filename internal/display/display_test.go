package display

import "testing"

func TestControlsAreSpelledOut(t *testing.T) {
	for _, c := range []struct{ in, line, text string }{
		{"café 日本", "café 日本", "café 日本"},
		{"a\nb\tc", `a\nb\tc`, "a\nb\tc"},
		{"ls\rrm", `ls\rrm`, `ls\rrm`},
		{"\x1b[2J", `\x1b[2J`, `\x1b[2J`},
		{"\u009b1m", `\u009b1m`, `\u009b1m`},
		{"a\u202eb\u200bc\u2028", `a\u202eb\u200bc\u2028`, `a\u202eb\u200bc\u2028`},
		{"a\u3164b\u034f\U000e0100", `a\u3164b\u034f\U000e0100`, `a\u3164b\u034f\U000e0100`},
		{"⚠\ufe0f", "⚠\ufe0f", "⚠\ufe0f"},
		{"\xff\x9b", `\xff\x9b`, `\xff\x9b`},
	} {
		if got := Line(c.in); got != c.line {
			t.Errorf("Line(%q) = %q, want %q", c.in, got, c.line)
		}
		if got := Text(c.in); got != c.text {
			t.Errorf("Text(%q) = %q, want %q", c.in, got, c.text)
		}
	}
}

func TestClipKeepsWholeCharacters(t *testing.T) {
	for limit, want := range map[int]string{9: "日本語", 8: "日…", 6: "日…", 5: "…"} {
		if got := Clip("日本語", limit); got != want {
			t.Errorf("Clip to %d = %q, want %q", limit, got, want)
		}
	}
}
