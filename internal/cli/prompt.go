package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

// onTerminal reports whether a person can both see and type.
func onTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// prompt asks a question and returns the line that is typed.
func prompt(question string) (string, error) {
	fmt.Fprint(os.Stderr, question+" ")
	// A terminal hands over a line at a time, so the buffer takes nothing that is typed ahead.
	line, err := bufio.NewReader(os.Stdin).ReadString('\n')
	return strings.TrimSpace(line), err
}

// confirm asks a question to which anything but yes is no.
func confirm(question string) bool {
	answer, err := prompt(question + " [y/N]")
	return err == nil && (strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"))
}

// requireYes fails unless the person confirms or has passed --yes. Otherwise says what then stays undone.
func requireYes(yes bool, question, otherwise string) error {
	switch {
	case yes:
	case !onTerminal():
		return errors.New(otherwise + ", since there is no terminal to confirm on\nrepeat with --yes")
	case !confirm(question):
		return errors.New(otherwise)
	}
	return nil
}
