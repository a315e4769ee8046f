//go:build unix

package terminal

import (
	"errors"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// startPatience is how long a program that is still starting may take to ask for bracketed pastes.
	startPatience = 2 * time.Second
	// readPatience is how long a program may take to read a prompt.
	readPatience = 5 * time.Second
	// enterDelay parts a paste from its Enter. Both agents take an Enter that comes with a paste for part of it.
	enterDelay = 200 * time.Millisecond
	lookEvery  = 5 * time.Millisecond
)

// Why a prompt was not sent.
var (
	ErrEmptyPrompt = errors.New("the prompt is empty")
	ErrGone        = errors.New("the agent has ended or is suspended")
	ErrAsking      = errors.New("the agent is asking something on its own screen, where Enter would answer it; answer that first")
	ErrNotReading  = errors.New("the agent is not reading its terminal")
)

// Insert gives the program text in such a way that none of it acts as Enter.
func (h *Host) Insert(text string) {
	if h.screen.bracketsPastes() {
		h.Send(bracketed(text))
	} else {
		h.Send([]byte(strings.ReplaceAll(Pasteable(text), "\n", " ")))
	}
}

// Prompt pastes text into the program and presses Enter, past any listener.
// Each step is taken only while still returns nil. Enter follows only once the
// paste has been read, and what is not read is taken back, so that a prompt
// is never left for whoever reads the terminal next.
func (h *Host) Prompt(text string, still func() error) error {
	if strings.TrimSpace(Pasteable(text)) == "" {
		return ErrEmptyPrompt
	}
	h.prompting.Lock()
	defer h.prompting.Unlock()
	check := func() error {
		if h.ending.Load() || h.suspended.Load() {
			return ErrGone
		}
		return still()
	}
	for until := time.Now().Add(startPatience); !h.screen.bracketsPastes() && check() == nil && time.Now().Before(until); {
		time.Sleep(lookEvery)
	}
	if showsMenu(h.Text(), "") {
		return ErrAsking
	}
	if err := h.deliver(append(bracketed(text), h.lineBreaker()...), check); err != nil {
		return err
	}
	time.Sleep(enterDelay)
	if showsMenu(h.Text(), text) {
		return ErrAsking
	}
	return h.deliver([]byte("\r"), check)
}

// lineBreaker returns what makes input readable without an Enter, if the program reads by lines.
func (h *Host) lineBreaker() (breaker []byte) {
	_ = control(h.slave, func(fd int) error { // a closed terminal needs none
		modes, err := unix.IoctlGetTermios(fd, getTermios)
		if err == nil && modes.Lflag&unix.ICANON != 0 {
			breaker = []byte{modes.Cc[unix.VEOF]}
		}
		return err
	})
	return breaker
}

// deliver sends input and waits until the program has read it.
func (h *Host) deliver(input []byte, check func() error) error {
	if err := check(); err != nil {
		return err
	}
	h.Send(input)
	// The kernel hands input over in parts, so the queue must be seen empty more than once.
	for empty, until := 0, time.Now().Add(readPatience); empty < 3; {
		time.Sleep(lookEvery)
		if h.unread() == 0 {
			empty++
			continue
		}
		empty = 0
		err := check()
		if err == nil && time.Now().After(until) {
			err = ErrNotReading
		}
		if err != nil {
			h.discardUnread()
			return err
		}
	}
	return nil
}

// unread returns a measure of the input that the program has not read.
func (h *Host) unread() int {
	var queued int
	_ = control(h.slave, func(fd int) (err error) { // a closed terminal holds nothing
		queued, err = unix.IoctlGetInt(fd, queuedInput)
		return err
	})
	return queued + int(h.unwritten.Load())
}

func (h *Host) discardUnread() {
	for control(h.slave, flushInput) == nil && h.unread() > 0 {
		time.Sleep(time.Millisecond)
	}
}
