package session

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"runtime"

	"tyba/internal/jail"
	"tyba/internal/lang"
	"tyba/internal/proc"
)

func (s *Session) enclose() (err error) {
	if s.options.Jail == nil {
		return nil
	}
	s.cleanups = append(s.cleanups, s.options.Jail.Close)
	s.launch, err = s.options.Jail.Enclose(s.launch)
	return err
}

func (s *Session) startAgent(console Console) (Process, error) {
	if s.options.Jail == nil {
		return console.Start(s.cmd)
	}
	return startJailed(s.options.Jail, console, s.cmd, func(cause lang.Phrase) { s.breached("", cause) })
}

// RunJailed runs a command that the jail has enclosed, with no gate, and returns its exit code.
func RunJailed(j *jail.Jail, cmd *exec.Cmd, broken func(cause lang.Phrase)) (int, error) {
	// The jail ends with the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, forwardedSignals...)
	defer signal.Stop(signals)

	process, err := startJailed(j, Direct{}, cmd, broken)
	if err != nil {
		return 0, err
	}
	running, end := context.WithCancel(context.Background())
	defer end()
	go forward(running, signals, process)
	return process.Wait()
}

func startJailed(j *jail.Jail, console Console, cmd *exec.Cmd, broken func(lang.Phrase)) (Process, error) {
	handshake, err := j.Hold(cmd)
	if err != nil {
		return nil, err
	}
	defer handshake.Close()
	outer, err := console.Start(cmd)
	if err != nil {
		return nil, err
	}
	inner, err := handshake.Release(outer.PID(), broken)
	if err != nil {
		_ = outer.Signal(os.Kill)
		_, _ = outer.Wait()
		return nil, err
	}
	return jailed{Process: outer, inner: inner}, nil
}

// jailed is a process inside bubblewrap, which passes on its exit code but no signals.
type jailed struct {
	Process
	inner proc.ID
}

func (j jailed) PID() int { return j.inner.PID }

func (j jailed) Signal(sig os.Signal) error {
	j.inner.Signal(sig)
	// Bubblewrap ignores it, but this is how a console wakes a suspended agent to receive it.
	return j.Process.Signal(sig)
}
