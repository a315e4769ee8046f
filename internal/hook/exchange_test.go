package hook

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"time"
)

// A closedSocket is as macOS has one whose peer has gone: it can be read, but takes no options.
type closedSocket struct {
	io.Reader
	io.Writer
}

func (closedSocket) setTimeout(time.Duration) error { return errors.New("invalid argument") }

func TestAReplyRightAfterAHoldIsRead(t *testing.T) {
	var sent bytes.Buffer
	if err := errors.Join(WriteHold(&sent), WriteReply(&sent, Reply{Pass: true, Output: []byte("yes")})); err != nil {
		t.Fatal(err)
	}
	reply, err := exchange(closedSocket{&sent, io.Discard}, []byte("{}"))
	if err != nil || !reply.Pass || string(reply.Output) != "yes" {
		t.Errorf("got %+v, %v", reply, err)
	}
}
