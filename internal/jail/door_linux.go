package jail

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"

	"tyba/internal/lang"
	"tyba/internal/proc"
)

// buildPatience is how long bubblewrap may take over its mounts.
const buildPatience = time.Minute

// A Door holds a jailed command back until the jail is complete and watched.
type Door struct {
	jail         *Jail
	ours, theirs *os.File
}

// Hold makes an enclosed command, which has yet to start, wait at a door.
func (j *Jail) Hold(cmd *exec.Cmd) (*Door, error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	d := &Door{jail: j, ours: os.NewFile(uintptr(fds[0]), "door"), theirs: os.NewFile(uintptr(fds[1]), "door")}
	// The kernel then says who knocks, by the id that the process has out here.
	if err := unix.SetsockoptInt(fds[0], unix.SOL_SOCKET, unix.SO_PASSCRED, 1); err != nil {
		d.Close()
		return nil, os.NewSyscallError("setsockopt", err)
	}
	cmd.ExtraFiles = append(cmd.ExtraFiles, d.theirs)
	cmd.Env = append(cmd.Env, fmt.Sprintf("%s=%d", doorVariable, unix.Stderr+len(cmd.ExtraFiles)))
	return d, nil
}

// knock is the inner stage's side of a door.
func knock(door *os.File) error {
	defer door.Close()
	word := []byte{0}
	_, err := door.Write(word)
	if err == nil {
		_, err = door.Read(word)
	}
	return err
}

// Admit lets the command, started as the process outer, run, and returns its
// process. If the jail later loses a lock for good, broken is told and all in the jail is killed.
func (d *Door) Admit(outer int, broken func(cause lang.Phrase)) (proc.ID, error) {
	bwrap, err := proc.Identify(outer)
	if err != nil {
		return proc.ID{}, err
	}
	inner, err := d.awaitKnock(bwrap)
	if err != nil {
		return proc.ID{}, err
	}
	k, err := newKeeper(d.jail, inner.PID)
	if err != nil {
		return proc.ID{}, err
	}
	d.jail.cleanups = append(d.jail.cleanups, k.close)
	// Bubblewrap cannot mount on a link, so those are locked only now.
	if lost, err := k.mend(); err != nil {
		return proc.ID{}, fmt.Errorf("%s is a link that the jail cannot lock here: %w\nput the real file or directory in its place", lost, err)
	}
	k.watch(func(lost string, err error) {
		broken(lang.Say("{1} was replaced from outside, and the jail could not lock it again ({2}); start the session again", lost, err.Error()))
		bwrap.KillTree()
	})
	_, err = d.ours.Write([]byte{0})
	return inner, err
}

func (d *Door) awaitKnock(bwrap proc.ID) (proc.ID, error) {
	credentials, size := make([]byte, unix.CmsgSpace(unix.SizeofUcred)), 0
	proc.Await(buildPatience, func() bool {
		_, size, _, _, _ = unix.Recvmsg(int(d.ours.Fd()), []byte{0}, credentials, unix.MSG_DONTWAIT) // it fails until there is a knock
		return size > 0 || !bwrap.Alive()
	})
	messages, err := unix.ParseSocketControlMessage(credentials[:max(size, 0)])
	if err != nil || len(messages) == 0 {
		return proc.ID{}, errors.New("bubblewrap could not build the jail; `tyba jail --list` shows what it was asked for")
	}
	sender, err := unix.ParseUnixCredentials(&messages[0])
	if err != nil {
		return proc.ID{}, err
	}
	return proc.Identify(int(sender.Pid))
}

// Close releases the door. A command that was not admitted gives up.
func (d *Door) Close() {
	_ = d.ours.Close()
	_ = d.theirs.Close()
}
