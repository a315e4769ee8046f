package jail

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// handshakeVariable names the descriptor at which the inner stage waits for its handshake.
const handshakeVariable = "TYBA_JAIL_DOOR"

// Exit codes of a stage, as a shell has them.
const (
	exitCannotRun = 126
	exitNotFound  = 127
)

// agentSignals are for the agent to handle. A terminal sends some to the whole
// process group, where they would kill bubblewrap, and with it the jail.
var agentSignals = []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2}

// The stages are served from init, which keeps to one thread: namespaces and restrictions are a thread's.
func init() {
	if len(os.Args) < 3 || os.Args[1] != verb {
		return
	}
	var err error
	switch stage, args := os.Args[2], os.Args[3:]; stage {
	case stageOuter:
		err = startBubblewrap(args)
	case stageInner:
		err = enter(args)
	case stageRelock:
		err = relock()
		if err == nil {
			os.Exit(0)
		}
	default:
		return
	}
	fmt.Fprintln(os.Stderr, "tyba: in the jail:", err)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		os.Exit(exitNotFound)
	}
	os.Exit(exitCannotRun)
}

// startBubblewrap passes the options in a file. On the command line they would fill every `ps` in the jail.
func startBubblewrap(command []string) error {
	signal.Ignore(agentSignals...)
	end := slices.Index(command, "--")
	if end < 1 {
		return errors.New("no command")
	}
	options, err := unix.MemfdCreate("options", 0)
	if err == nil {
		_, err = unix.Pwrite(options, []byte(strings.Join(command[1:end], "\x00")+"\x00"), 0)
	}
	if err != nil {
		return fmt.Errorf("pass bubblewrap its options: %w", err)
	}
	return become(slices.Concat([]string{command[0], "--args", strconv.Itoa(options)}, command[end:]))
}

// enter closes what bubblewrap leaves open, and becomes the command.
func enter(command []string) error {
	if len(command) == 0 {
		return errors.New("no command")
	}
	if err := errors.Join(closeAbstractSockets(), filterSystemCalls(), closeInherited()); err != nil {
		return err
	}
	if fd, err := strconv.Atoi(os.Getenv(handshakeVariable)); err == nil {
		if err := errors.Join(os.Unsetenv(handshakeVariable), awaitRelease(os.NewFile(uintptr(fd), "handshake"))); err != nil {
			return err
		}
	}
	// An ignored signal stays so across exec. One that is handled returns to its default.
	signal.Notify(make(chan os.Signal, 1), agentSignals...)
	return become(command)
}

func become(command []string) error {
	path, err := exec.LookPath(command[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return err
	}
	return &os.PathError{Op: "run", Path: path, Err: syscall.Exec(path, command, os.Environ())}
}

// closeInherited keeps from the command whatever the user's shell left open: a directory would be a way out.
func closeInherited() error {
	open, err := os.ReadDir("/proc/self/fd")
	for _, entry := range open {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > unix.Stderr {
			unix.CloseOnExec(fd)
		}
	}
	return err
}
