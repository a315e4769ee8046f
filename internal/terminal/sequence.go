package terminal

import (
	"bytes"
	"iter"
	"unicode/utf8"
)

const (
	enq = 0x05
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b

	// longestSequence is how much of an unfinished sequence is kept waiting for its end.
	longestSequence = 256 << 10
)

// sequenceLen returns the length of the escape sequence that starts data, or 0
// if it is unfinished. A malformed one ends before the byte that breaks it.
func sequenceLen(data []byte) int {
	if len(data) < 2 {
		return 0
	}
	switch data[1] {
	case '[':
		return finalAt(data, 2, '@')
	case ']', 'P', '_', '^', 'X':
		return stringLen(data)
	}
	return finalAt(data, 1, '0')
}

// finalAt finds the end of a sequence whose final byte is lowest or above.
func finalAt(data []byte, from int, lowest byte) int {
	for i := from; i < len(data); i++ {
		switch b := data[i]; {
		case b < ' ' || b > '~':
			return i
		case b >= lowest:
			return i + 1
		}
	}
	return 0
}

func stringLen(data []byte) int {
	for i := 2; i < len(data); i++ {
		switch b := data[i]; {
		case b == can, b == sub, b == bel && data[1] == ']':
			return i + 1
		case b != esc:
		case i+1 == len(data):
			return 0
		case data[i+1] == '\\':
			return i + 2
		default:
			return i
		}
	}
	return 0
}

// pieces yields data as runs of text and single escape sequences.
func pieces(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(data) > 0 {
			var n int
			if data[0] == esc {
				n = sequenceLen(data)
			} else {
				n = bytes.IndexByte(data, esc)
			}
			if n <= 0 {
				n = len(data)
			}
			if !yield(data[:n]) {
				return
			}
			data = data[n:]
		}
	}
}

// wholeLen returns how much of data comes before an unfinished sequence or character.
func wholeLen(data []byte) int {
	if at := lastEscape(data); at >= 0 && sequenceLen(data[at:]) == 0 {
		// A final escape may be half of the terminator of a string.
		if before := lastEscape(data[:at]); before >= 0 && sequenceLen(data[before:]) == 0 {
			return before
		}
		return at
	}
	for at := len(data) - 1; at >= max(len(data)-utf8.UTFMax, 0); at-- {
		if utf8.RuneStart(data[at]) {
			if !utf8.FullRune(data[at:]) {
				return at
			}
			break
		}
	}
	return len(data)
}

// lastEscape spares plain text a backward search, which is many times slower than a forward one.
func lastEscape(data []byte) int {
	if bytes.IndexByte(data, esc) < 0 {
		return -1
	}
	return bytes.LastIndexByte(data, esc)
}

// A joiner cuts a stream anew, so that no sequence or character is split.
type joiner struct{ rest, joined []byte }

// join returns what is whole so far. The result is good until the next call.
func (j *joiner) join(chunk []byte) []byte {
	if len(j.rest) > 0 {
		j.rest, j.joined = j.joined, j.rest
		j.joined = append(j.joined, chunk...)
		chunk = j.joined
	}
	n := wholeLen(chunk)
	if len(chunk)-n > longestSequence {
		n = len(chunk)
	}
	j.rest = append(j.rest[:0], chunk[n:]...)
	return chunk[:n]
}

// controlSequence takes "ESC [ body final" apart.
func controlSequence(piece []byte) (body []byte, final byte, ok bool) {
	if len(piece) < 3 || piece[0] != esc || piece[1] != '[' || piece[len(piece)-1] < '@' {
		return nil, 0, false
	}
	return piece[2 : len(piece)-1], piece[len(piece)-1], true
}

// systemCommand takes "ESC ] number ; payload ST" apart.
func systemCommand(piece []byte) (number, payload []byte, ok bool) {
	body, ok := bytes.CutPrefix(piece, []byte("\x1b]"))
	if !ok {
		return nil, nil, false
	}
	body, ok = bytes.CutSuffix(body, []byte{bel})
	if !ok {
		body, ok = bytes.CutSuffix(body, []byte("\x1b\\"))
	}
	number, payload, _ = bytes.Cut(body, []byte(";"))
	return number, payload, ok
}
