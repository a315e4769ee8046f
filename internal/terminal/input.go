package terminal

import (
	"bytes"
	"time"
	"unicode/utf8"
)

const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"

	// sequenceTimeout and pasteTimeout are how long the rest of each may take to come.
	sequenceTimeout = 50 * time.Millisecond
	pasteTimeout    = 2 * time.Second
)

// An Input is one thing that the terminal sent, as it was sent: a key, a whole
// paste, a mouse event or a reply to a query.
type Input []byte

// Paste returns the text, if the input is a paste.
func (in Input) Paste() (string, bool) {
	text, ok := bytes.CutPrefix(in, []byte(pasteStart))
	return string(bytes.TrimSuffix(text, []byte(pasteEnd))), ok
}

// A keyboard cuts what the terminal sends into inputs.
type keyboard struct{ rest []byte }

// split returns the inputs that chunk completes.
func (k *keyboard) split(chunk []byte) (burst []Input) {
	searched := max(len(k.rest)-len(pasteEnd), 0)
	k.rest = append(k.rest, chunk...)
	if k.pasting() && !bytes.Contains(k.rest[searched:], []byte(pasteEnd)) {
		return nil
	}
	// Escape by itself is the key, and must not be delayed.
	if len(k.rest) == 1 && k.rest[0] == esc {
		return k.flush()
	}
	for len(k.rest) > 0 {
		n := inputLen(k.rest)
		if n == 0 {
			return burst
		}
		burst, k.rest = append(burst, k.rest[:n:n]), k.rest[n:]
	}
	k.rest = nil
	return burst
}

// flush gives up waiting for the rest of an input.
func (k *keyboard) flush() []Input {
	burst := []Input{k.rest}
	k.rest = nil
	return burst
}

// timeout returns how long to wait for more before a flush, or 0 if nothing is unfinished.
func (k *keyboard) timeout() time.Duration {
	switch {
	case len(k.rest) == 0:
		return 0
	case k.pasting():
		return pasteTimeout
	}
	return sequenceTimeout
}

func (k *keyboard) pasting() bool { return bytes.HasPrefix(k.rest, []byte(pasteStart)) }

// inputLen returns the length of the input that starts data, or 0 if it is unfinished.
func inputLen(data []byte) int {
	exactly := func(n int) int {
		if len(data) < n {
			return 0
		}
		return n
	}
	switch {
	case data[0] != esc:
		if !utf8.FullRune(data) {
			return 0
		}
		_, n := utf8.DecodeRune(data)
		return n
	case len(data) == 1:
		return 0
	case bytes.HasPrefix(data, []byte(pasteStart)):
		if end := bytes.Index(data, []byte(pasteEnd)); end >= 0 {
			return end + len(pasteEnd)
		}
		return 0
	case bytes.HasPrefix(data, []byte("\x1b[M")): // the oldest mouse report, with three raw bytes
		return exactly(6)
	case data[1] == 'O':
		return exactly(3)
	case bytes.IndexByte([]byte("[]P_^X"), data[1]) >= 0:
		return sequenceLen(data)
	case data[1] == esc:
		return 1
	}
	if n := inputLen(data[1:]); n > 0 { // a key with Alt
		return 1 + n
	}
	return 0
}
