package control

import (
	"context"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyACallThatHasBegunMayTakeLong(t *testing.T) {
	const whole = `{"op":"send","text":"hello"}`
	for name, test := range map[string]struct {
		before   int // bytes sent before the pause
		pause    time.Duration
		received bool
	}{
		"slow":    {1, 2 * messageTimeout, true},
		"silent":  {0, 2 * messageTimeout, false},
		"stalled": {1, 2 * callTimeout, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ours, theirs := net.Pipe()
				_ = ours.SetDeadline(time.Now().Add(messageTimeout))
				sent := make(chan struct{})
				go func() {
					defer close(sent)
					_, _ = io.WriteString(theirs, whole[:test.before])
					time.Sleep(test.pause)
					_, _ = io.WriteString(theirs, whole[test.before:])
				}()
				if c, err := receiveCall(ours); (err == nil && c.Text == "hello") != test.received {
					t.Errorf("got %+v, %v", c, err)
				}
				_ = ours.Close()
				<-sent
			})
		})
	}
}

func TestAStalledCallDoesNotDrawOutTheSessionsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		closing, beginClosing := context.WithCancel(t.Context())
		ours, theirs := net.Pipe()
		go func() { _, _ = io.Copy(io.Discard, theirs) }()
		go func() {
			_, _ = io.WriteString(theirs, "{")
			beginClosing()
		}()
		start := time.Now() // by the test's own clock
		(&server{closing: closing}).handle(ours, 0)
		if waited := time.Since(start); waited > messageTimeout {
			t.Errorf("the end waited %v", waited)
		}
		_ = ours.Close()
	})
}
