package terminal

import "strings"

// A Mark is an OSC 133 sequence, by which a shell says where its prompts and
// commands begin and end. Anything that can print can forge one.
type Mark struct {
	// Kind is 'A' before a prompt, 'B' after it, 'C' as a command starts and 'D' when it has ended.
	Kind byte
	// Author is the "aid" option, which tells one shell's marks from those of a shell inside it.
	Author string
	// Command is the command line, which tyba's own 'C' marks end with.
	Command string
}

// ParseMark reads an escape sequence, and reports whether it is a mark.
func ParseMark(sequence []byte) (Mark, bool) {
	number, payload, ok := systemCommand(sequence)
	if !ok || string(number) != "133" || len(payload) == 0 {
		return Mark{}, false
	}
	options, command, _ := strings.Cut(string(payload), ";tyba_command=")
	mark := Mark{Kind: payload[0], Command: command}
	for option := range strings.SplitSeq(options, ";") {
		if author, ok := strings.CutPrefix(option, "aid="); ok {
			mark.Author = author
		}
	}
	return mark, true
}
