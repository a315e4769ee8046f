package channel_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"tyba/internal/channel"
	"tyba/internal/testkit"
)

// callVariable makes the test binary a client that prints what it is sent.
const callVariable = "CHANNEL_TEST_CALL"

func TestMain(m *testing.M) {
	if address := os.Getenv(callVariable); address != "" {
		conn, err := channel.Dial(context.Background(), address)
		if err != nil {
			panic(err)
		}
		_, _ = io.Copy(os.Stdout, conn)
		return
	}
	m.Run()
}

var must = testkit.Must

func unusedAddress(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "channel") // t.TempDir can be too long for a socket
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return channel.Address(dir, "test")
}

// serve opens a channel, and returns its address and what closes it and waits for the handlers.
func serve(t *testing.T, handle func(conn net.Conn, peerPID int)) (address string, stop func()) {
	t.Helper()
	address = unusedAddress(t)
	listener, err := channel.Listen(address)
	must(t, err)
	var serving sync.WaitGroup
	serving.Go(func() { channel.Serve(listener, handle) })
	stop = func() {
		_ = listener.Close()
		serving.Wait()
	}
	t.Cleanup(stop)
	return address, stop
}

func dial(t *testing.T, address string) net.Conn {
	t.Helper()
	conn, err := channel.Dial(t.Context(), address)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func echo(conn net.Conn, _ int) { _, _ = io.Copy(conn, conn) }

// roundTrip writes and reads at once, since the message may exceed every buffer on the way.
func roundTrip(conn net.Conn, message []byte) error {
	go func() { _, _ = conn.Write(message) }()
	got := make([]byte, len(message))
	if _, err := io.ReadFull(conn, got); err != nil {
		return err
	}
	if !bytes.Equal(got, message) {
		return fmt.Errorf("sent %.20q and got %.20q", message, got)
	}
	return nil
}

func TestALargeMessagePassesBothWaysAtOnce(t *testing.T) {
	address, _ := serve(t, echo)
	must(t, roundTrip(dial(t, address), bytes.Repeat([]byte("0123456789\x00\r\n"), 1<<18)))
}

func TestClientsThatArriveTogetherAreKeptApart(t *testing.T) {
	address, _ := serve(t, echo)
	var clients sync.WaitGroup
	for i := range 100 {
		clients.Go(func() {
			conn, err := channel.Dial(t.Context(), address)
			if err == nil {
				defer conn.Close()
				err = roundTrip(conn, fmt.Append(nil, "client ", i))
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	clients.Wait()
}

func TestClientsThatLeaveAtOnceDoNoHarm(t *testing.T) {
	address, _ := serve(t, echo)
	for range 50 {
		must(t, dial(t, address).Close())
	}
	must(t, roundTrip(dial(t, address), []byte("still here")))
}

func TestTheKernelNamesThePeer(t *testing.T) {
	address, _ := serve(t, func(conn net.Conn, peer int) { _, _ = fmt.Fprint(conn, peer) })
	self, err := os.Executable()
	must(t, err)
	client := exec.Command(self)
	client.Env = append(os.Environ(), callVariable+"="+address, "GORACE=atexit_sleep_ms=0")
	named, err := client.Output()
	must(t, err)
	if want := fmt.Sprint(client.Process.Pid); string(named) != want {
		t.Errorf("the peer was named %q, want %s", named, want)
	}
}

func TestWhatWasSentOutlastsTheSender(t *testing.T) {
	sent := make(chan struct{})
	address, stop := serve(t, func(conn net.Conn, _ int) {
		_, _ = conn.Write([]byte("last words"))
		close(sent)
	})
	conn := dial(t, address)
	<-sent
	stop()
	if got, err := io.ReadAll(conn); string(got) != "last words" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnAddressIsTakenOnlyOnce(t *testing.T) {
	address, _ := serve(t, echo)
	for _, when := range []string{"before any client", "after a client"} {
		if second, err := channel.Listen(address); err == nil {
			_ = second.Close()
			t.Fatal("a second listener was let in", when)
		}
		must(t, roundTrip(dial(t, address), []byte("first")))
	}
}

func TestAChannelWithoutAListenerIsAbandoned(t *testing.T) {
	closed, stop := serve(t, echo)
	stop()
	for _, address := range []string{closed, unusedAddress(t)} {
		if _, err := channel.Dial(t.Context(), address); !channel.Abandoned(err) {
			t.Errorf("dialling %s: %v", address, err)
		}
	}
}

func TestADeadlineEndsAReadButNotTheConnection(t *testing.T) {
	read := func(conn net.Conn) error {
		_ = conn.SetReadDeadline(time.Now().Add(10 * time.Millisecond))
		defer func() { _ = conn.SetReadDeadline(time.Time{}) }()
		_, err := conn.Read(make([]byte, 1))
		return err
	}
	atServer := make(chan error, 1)
	address, _ := serve(t, func(conn net.Conn, peer int) {
		atServer <- read(conn)
		echo(conn, peer)
	})
	conn := dial(t, address)
	for _, err := range []error{read(conn), <-atServer} {
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("a read past its deadline: %v", err)
		}
	}
	must(t, roundTrip(conn, []byte("afterwards")))
}

func TestWhileOpenEndsWhenEitherSideCloses(t *testing.T) {
	for _, closer := range []string{"client", "server"} {
		t.Run(closer, func(t *testing.T) {
			accepted, ended := make(chan net.Conn), make(chan struct{})
			address, _ := serve(t, func(conn net.Conn, _ int) {
				open := channel.WhileOpen(conn)
				accepted <- conn
				<-open.Done()
				close(ended)
			})
			ends := map[string]net.Conn{"client": dial(t, address)}
			ends["server"] = <-accepted
			must(t, ends[closer].Close())
			select {
			case <-ended:
			case <-time.After(time.Minute):
				t.Fatal("the context goes on")
			}
		})
	}
}
