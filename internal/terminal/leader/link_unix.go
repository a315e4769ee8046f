//go:build unix

package leader

import (
	"io"
	"os"
	"slices"
	"syscall"
)

// A Program is what a leader runs.
type Program struct {
	Path       string
	Args, Env  []string
	Dir        string
	Stdin      *os.File // the pseudo-terminal
	Stdout     *os.File
	Stderr     *os.File
	ExtraFiles []*os.File
}

// A Link is the host's side of a leader.
type Link struct {
	// PID is the program's, and that of its process group.
	PID    int
	socket *os.File
	leader *os.Process
}

// Start runs the program under a new leader, which gives terminal back if this process dies.
func Start(program Program, terminal *os.File) (*Link, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	extra := string(slices.Repeat([]byte("+"), len(program.ExtraFiles)))
	files := append([]*os.File{program.Stdin, program.Stdout, program.Stderr}, program.ExtraFiles...)
	link := &Link{socket: ours}
	link.leader, err = os.StartProcess(self, append([]string{self, Verb, extra, program.Path}, program.Args...), &os.ProcAttr{
		Dir: program.Dir, Env: program.Env, Files: append(files, theirs, terminal),
		Sys: &syscall.SysProcAttr{Setsid: true, Setctty: true},
	})
	_ = theirs.Close()
	if err != nil {
		_ = ours.Close()
		return nil, err
	}
	kind, n, err := link.read()
	if err == nil && kind == failed {
		err = syscall.Errno(n)
	}
	if err != nil {
		link.Dismiss()
		return nil, &os.PathError{Op: "start", Path: program.Path, Err: err}
	}
	link.PID = int(n)
	return link, nil
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "leader"), os.NewFile(uintptr(fds[1]), "host"), nil
}

func (l *Link) read() (kind byte, n uint32, err error) {
	var b [reportSize]byte
	_, err = io.ReadFull(l.socket, b[:])
	return b[0], uint32(b[1])<<24 | uint32(b[2])<<16 | uint32(b[3])<<8 | uint32(b[4]), err
}

// Wait returns when the program stops or ends. A program does not go on without its leader.
func (l *Link) Wait() syscall.WaitStatus {
	_, status, err := l.read()
	if err != nil {
		_ = syscall.Kill(-l.PID, syscall.SIGKILL)
		return syscall.WaitStatus(syscall.SIGKILL)
	}
	return syscall.WaitStatus(status)
}

// SetRestore says what to write to the terminal if this process dies. An empty
// sequence says that the terminal is not this process's to give back.
func (l *Link) SetRestore(sequence string) {
	_, _ = l.socket.WriteString(sequence + "\x00") // a leader that has gone is noticed by Wait
}

// Dismiss ends the leader, and the program if it still runs.
func (l *Link) Dismiss() {
	_ = l.socket.Close()
	_, _ = l.leader.Wait()
}
