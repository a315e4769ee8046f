package terminal

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

const (
	enterAlternate = "\x1b[?1049h"
	leaveAlternate = "\x1b[?1049l"
	plainPaste     = "\x1b[?2004l"
	hideCursor     = "\x1b[?25l"
	showCursor     = "\x1b[?25h"
	beginFrame     = "\x1b[?2026h"
	endFrame       = "\x1b[?2026l"
	noMargins      = "\x1b[r"
	plainPen       = "\x1b[m\x1b]8;;\x1b\\"

	// mostSettings bounds what a program can make tyba remember.
	mostSettings = 512
)

// A reach says what a setting affects.
type reach int

const (
	input   reach = 1 << iota // what the terminal sends; a cover leaves it alone
	drawing                   // where and how text lands
	palette                   // what the colours look like
	every   = input | drawing | palette
)

// A setting is one way in which a program has changed the terminal.
type setting struct {
	set, undo string
	reach     reach
}

// inPlace keeps a change of margins from sending the cursor home.
func (s setting) inPlace(change string) string {
	if s.undo == noMargins {
		return "\x1b7" + change + "\x1b8"
	}
	return change
}

// settings follows a program's output to know how the terminal differs from a fresh one.
type settings struct {
	made      []setting
	alternate bool
	// cursorHidden and inFrame change with every frame, too often to go through made.
	cursorHidden, inFrame bool
	// changed is set when anything but those two may have, and is the reader's to clear.
	changed bool
	// keyboards are the stacks of the kitty keyboard protocol, one for each screen.
	mainKeyboard, alternateKeyboard []string
}

// skipDrawing returns data from its first sequence that may do more than move the cursor,
// erase, change the pen or mark a frame, which it notes. It sees all output, and has to be quick.
func (s *settings) skipDrawing(data []byte) []byte {
	for at := 0; at < len(data); {
		if data[at] != esc { // sequences often follow each other
			text := bytes.IndexByte(data[at:], esc)
			if text < 0 {
				break
			}
			at += text
		}
		end := at + 2
		if end >= len(data) || data[at+1] != '[' {
			return data[at:]
		}
		for end < len(data)-1 && data[end] >= '0' && data[end] <= ';' {
			end++
		}
		switch final, mark := data[end], data[at:min(at+len(endFrame), len(data))]; {
		case final == 'm', final >= 'A' && final <= 'Z':
			at = end + 1
		case string(mark) == beginFrame, string(mark) == endFrame:
			s.inFrame, at = string(mark) == beginFrame, at+len(mark)
		default:
			return data[at:]
		}
	}
	return nil
}

// observe takes note of one escape sequence.
func (s *settings) observe(sequence []byte) {
	if body, final, ok := controlSequence(sequence); ok {
		s.observeControl(sequence, body, final)
		return
	}
	if number, payload, ok := systemCommand(sequence); ok {
		s.observeColour(sequence, string(number), payload)
		return
	}
	switch text := sequence[1:]; {
	case string(text) == "c":
		*s = settings{changed: true}
	case string(text) == "=", string(text) == ">":
		s.note(sequence, "\x1b>", input)
	case len(text) == 2 && text[0] == '(':
		s.note(sequence, "\x1b(B", drawing)
	}
}

func (s *settings) observeControl(sequence, body []byte, final byte) {
	switch final {
	case 'h', 'l':
		s.observeModes(body, final)
	case 'r':
		if !bytes.ContainsAny(body, "?$") {
			s.note(sequence, noMargins, drawing)
		}
	case 'm':
		if string(body) == ">4" || string(body) == ">4;0" {
			s.forget("\x1b[>4m")
		} else if bytes.HasPrefix(body, []byte(">4;")) {
			s.note(sequence, "\x1b[>4m", input)
		}
	case 'q':
		if bytes.HasSuffix(body, []byte(" ")) {
			s.note(sequence, "\x1b[0 q", input)
		}
	case 'u':
		s.observeKeyboard(sequence, body)
	}
}

func (s *settings) observeModes(body []byte, final byte) {
	private, mode := len(body) > 0 && body[0] == '?', 0
	for _, b := range body {
		switch {
		case b == ';':
			s.observeMode(mode, private, final)
			mode = 0
		case b >= '0' && b <= '9':
			mode = mode*10 + int(b-'0')
		}
	}
	s.observeMode(mode, private, final)
}

func (s *settings) observeMode(mode int, private bool, final byte) {
	prefix, usual, affects := "\x1b[?", "l", drawing
	switch {
	case !private && (mode == 2 || mode == 4 || mode == 20): // keyboard lock, insertion, new line
		prefix = "\x1b["
	case !private:
		return
	case isAlternateMode(mode):
		s.alternate = final == 'h'
		return
	case mode == 25:
		s.cursorHidden = final == 'l'
		return
	case mode == 2026:
		s.inFrame = final == 'h'
		return
	case mode == 7: // wrapping
		usual = "h"
	case mode == 5, mode == 6, mode == 69, mode == 2004:
		// reverse video, origin, side margins, and bracketed paste, which a cover needs
	case mode == 1, mode == 9, mode >= 1000 && mode <= 1006, mode == 1015, mode == 1016, mode == 2031, mode == 2048:
		affects = input // cursor keys, the mouse, focus, reports of theme and size
	default:
		return
	}
	name := prefix + strconv.Itoa(mode)
	s.note([]byte(name+string(final)), name+usual, affects)
}

func isAlternateMode(mode int) bool { return mode == 47 || mode == 1047 || mode == 1049 }

func (s *settings) observeKeyboard(sequence, body []byte) {
	stack := &s.mainKeyboard
	if s.alternate {
		stack = &s.alternateKeyboard
	}
	s.changed = true
	switch {
	case len(body) == 0:
	case body[0] == '>' && len(*stack) < mostSettings:
		*stack = append(*stack, string(sequence))
	case body[0] == '<':
		count, _ := strconv.Atoi(string(body[1:]))
		*stack = (*stack)[:max(len(*stack)-max(count, 1), 0)]
	case body[0] == '=' && len(*stack) == 0:
		s.note(sequence, "\x1b[=0u", input)
	}
}

func (s *settings) observeColour(sequence []byte, number string, payload []byte) {
	reset := func(number int) string { return "\x1b]" + strconv.Itoa(number) + "\a" }
	switch n, _ := strconv.Atoi(number); n {
	case 4, 10, 11:
		// One command can set several colours, each a field of its own.
		for i, field := range bytes.Split(payload, []byte(";")) {
			switch {
			case string(field) == "?":
			case n != 4 && n+i <= 11:
				s.note(sequence, reset(100+n+i), palette)
			case n == 4 && i%2 == 1 && len(s.made) < mostSettings:
				s.made, s.changed = append(s.made, setting{string(sequence), reset(104), palette}), true
				return
			}
		}
	case 104, 110, 111:
		if len(payload) == 0 {
			s.forget(reset(n))
		}
	}
}

// note records a sequence in place of any other that the same undo takes back.
func (s *settings) note(sequence []byte, undo string, affects reach) {
	if slices.ContainsFunc(s.made, func(made setting) bool { return made.set == string(sequence) && made.undo == undo }) {
		return
	}
	s.forget(undo)
	if string(sequence) != undo {
		s.made, s.changed = append(s.made, setting{string(sequence), undo, affects}), true
	}
}

func (s *settings) forget(undo string) {
	before := len(s.made)
	s.made = slices.DeleteFunc(s.made, func(made setting) bool { return made.undo == undo })
	s.changed = s.changed || len(s.made) < before
}

func (s *settings) bracketsPastes() bool {
	return slices.ContainsFunc(s.made, func(made setting) bool { return made.undo == plainPaste })
}

// undo returns what takes back the settings of some reach.
func (s *settings) undo(of reach) string {
	var out strings.Builder
	for _, made := range slices.Backward(s.made) {
		if made.reach&of != 0 {
			out.WriteString(made.inPlace(made.undo))
		}
	}
	return out.String()
}

// redo returns what makes the settings of some reach again.
func (s *settings) redo(of reach) string {
	var out strings.Builder
	for _, made := range s.made {
		if made.reach&of != 0 {
			out.WriteString(made.inPlace(made.set))
		}
	}
	if of&drawing != 0 && s.cursorHidden {
		out.WriteString(hideCursor)
	}
	return out.String()
}

// leave returns what gives the terminal back as the program found it. It is
// empty after a program that has tidied up.
func (s *settings) leave() string {
	var out string
	if s.alternate {
		out = popKeyboard(s.alternateKeyboard) + leaveAlternate
	}
	out += popKeyboard(s.mainKeyboard) + s.undo(every)
	if s.cursorHidden {
		out += showCursor
	}
	if s.inFrame {
		out += endFrame
	}
	return out
}

// enter is the reverse of leave.
func (s *settings) enter() string {
	out := strings.Join(s.mainKeyboard, "")
	if s.alternate {
		out += enterAlternate + strings.Join(s.alternateKeyboard, "")
	}
	return out + s.redo(every)
}

func popKeyboard(stack []string) string { return strings.Repeat("\x1b[<u", len(stack)) }
