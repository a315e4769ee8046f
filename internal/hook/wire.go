package hook

import (
	"errors"
	"io"
)

// Every message on the hook channel is a frame: the magic, a kind, a 32-bit
// big-endian length and that many bytes. The hook sends one event. The session
// may send a hold, then sends one pass or deny.
//
// A session outlives the binary that started it, so a newer hook meets older
// sessions. The last byte of the magic is the version; what it means never changes.
const magic = "tyba\x01"

const headerSize = len(magic) + 1 + 4

type kind byte

const (
	kindEvent kind = 'E' // the agent's JSON
	kindHold  kind = 'H' // empty: a person is being asked, so keep waiting
	kindPass  kind = 'P' // the hook's standard output
	kindDeny  kind = 'D' // its standard output, a NUL and the reason
)

// MaxEvent is the size in bytes of the largest event that is read.
const MaxEvent = 64 << 20

// maxReply leaves room for a reply that repeats the event's input.
const maxReply = MaxEvent + 1<<20

var (
	// ErrTooLarge is the error for an event over [MaxEvent].
	ErrTooLarge = errors.New("the event is larger than the limit of 64 MiB")
	errGarbled  = errors.New("the message is not in tyba's format")
)

// A Reply is what the session tells a hook to do.
type Reply struct {
	// Pass makes the hook exit 0. Otherwise it denies: exit 2, with Reason on standard error.
	Pass   bool
	Reason string
	// Output goes to standard output either way.
	Output []byte
}

// ReadEvent reads the event that a hook sends.
func ReadEvent(r io.Reader) ([]byte, error) {
	k, event, err := readFrame(r, MaxEvent)
	if err == nil && k != kindEvent {
		return nil, errGarbled
	}
	return event, err
}

// WriteHold tells a hook that its answer will take a while.
func WriteHold(w io.Writer) error { return writeFrame(w, kindHold, nil) }

// WriteReply answers a hook.
func WriteReply(w io.Writer, reply Reply) error {
	if reply.Pass {
		return writeFrame(w, kindPass, reply.Output)
	}
	return writeFrame(w, kindDeny, []byte(string(reply.Output)+"\x00"+reply.Reason))
}

func parseReply(k kind, body []byte) (Reply, error) {
	if k == kindPass {
		return Reply{Pass: true, Output: body}, nil
	}
	for i, b := range body {
		// Codex runs the tool after a denial that gives no reason.
		if k == kindDeny && b == 0 && i < len(body)-1 {
			return Reply{Output: body[:i], Reason: string(body[i+1:])}, nil
		}
	}
	return Reply{}, errGarbled
}

func header(k kind, size int) []byte {
	return append([]byte(magic), byte(k), byte(size>>24), byte(size>>16), byte(size>>8), byte(size))
}

func writeFrame(w io.Writer, k kind, body []byte) error {
	_, err := w.Write(append(header(k, len(body)), body...))
	return err
}

func readFrame(r io.Reader, limit uint32) (kind, []byte, error) {
	var head [headerSize]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return 0, nil, err
	}
	if string(head[:len(magic)]) != magic {
		return 0, nil, errGarbled
	}
	var size uint32
	for _, b := range head[len(magic)+1:] {
		size = size<<8 | uint32(b)
	}
	if size > limit {
		return 0, nil, ErrTooLarge
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r, body); err != nil {
		return 0, nil, err
	}
	return kind(head[len(magic)]), body, nil
}
