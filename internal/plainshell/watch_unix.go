//go:build unix

package plainshell

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"tyba/internal/proc"
	"tyba/internal/terminal"
)

// Looks at a job come quickly at first, while it is still starting, and then ever more rarely.
const (
	firstPause   = 20 * time.Millisecond
	longestPause = 2 * time.Second
)

// wrapperTime is how long a wrapper is given to show what it runs, which may be tyba.
const wrapperTime = 200 * time.Millisecond

// ErrNoAgent is why a prompt is not typed into a plain shell.
var ErrNoAgent = errors.New("no agent is running in that shell, and a prompt is never typed at the shell itself")

// A Job is a program in the foreground. The zero value is none.
type Job struct {
	Program Program
	Process proc.ID
}

// A Watcher knows what runs in a shell's foreground. Marks and output only
// say when to look: what runs is learnt from the kernel.
type Watcher struct {
	author          string
	marked, printed chan struct{}

	mu   sync.Mutex
	host *terminal.Host
	job  Job
	// busy is set while the marks say that a command runs.
	busy bool
	// expected is what the command line named. It tells of a wrapper that has become some other process.
	expected  Program
	commanded time.Time
}

// NewWatcher returns a watcher for the shell.
func NewWatcher(shell Shell) *Watcher {
	return &Watcher{author: shell.author, marked: make(chan struct{}, 1), printed: make(chan struct{}, 1)}
}

// Printed implements [terminal.Observer].
func (w *Watcher) Printed() { wakeUp(w.printed) }

// Sequence implements [terminal.Observer].
func (w *Watcher) Sequence(sequence []byte) {
	if mark, ok := terminal.ParseMark(sequence); ok && mark.Author == w.author {
		w.mu.Lock()
		w.busy, w.expected, w.commanded = mark.Kind == 'C', startedBy(mark.Command), time.Now()
		w.mu.Unlock()
		wakeUp(w.marked)
	}
}

func wakeUp(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// Watch calls changed with each new job, until ctx ends.
func (w *Watcher) Watch(ctx context.Context, host *terminal.Host, changed func(Job)) {
	w.mu.Lock()
	w.host = host
	w.mu.Unlock()
	var last Job
	var lastGroup int
	for pause := firstPause; ; pause *= 2 {
		job, group := w.look()
		if job != last {
			changed(job)
		}
		if group != lastGroup {
			pause = firstPause
		}
		last, lastGroup = job, group
		// A job that has run for a while is looked at again only if it prints something.
		var printed <-chan struct{}
		var timeout <-chan time.Time
		if pause > longestPause {
			pause, printed = longestPause/2, w.printed
		} else {
			timeout = time.After(pause)
		}
		select {
		case <-ctx.Done():
			return
		case <-w.marked:
			pause = firstPause
		case <-printed:
		case <-timeout:
		}
	}
}

func (w *Watcher) look() (Job, int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	group, err := w.host.Foreground()
	switch {
	case err != nil:
		w.job = Job{}
	case !inGroup(w.job.Process, group), runBy(w.job.Process.Arguments()) == tyba:
		w.job = w.identify(group)
	}
	if w.job.Program == tyba {
		return Job{}, group
	}
	return w.job, group
}

func inGroup(process proc.ID, group int) bool {
	its, err := unix.Getpgid(process.PID)
	return err == nil && its == group && process.Alive()
}

// identify finds the outermost program of note in a process group.
func (w *Watcher) identify(group int) Job {
	shell, err := proc.Identify(w.host.PID())
	if err != nil {
		return Job{}
	}
	// A shell has the terminal itself at the prompt, after `exec claude`, and for the commands that it makes no job of.
	if group == shell.PID {
		if program := runBy(shell.Arguments()); program != "" {
			return Job{program, shell}
		}
		if !w.busy {
			return Job{}
		}
	}
	var job Job
	var carrying bool
	for _, process := range shell.Descendants() {
		if !inGroup(process, group) {
			continue
		}
		args := process.Arguments()
		carrying = carrying || usesSSHAsCarrier(args)
		if program := runBy(args); program != "" && (program != SSH || !carrying) {
			job = Job{program, process}
			break
		}
		if process.PID == group && w.expected != "" && time.Since(w.commanded) > wrapperTime {
			job = Job{w.expected, process}
		}
	}
	if job != (Job{}) {
		w.expected = ""
	}
	return job
}

// Prompt types a prompt into the agent that runs now, and into nothing else.
func (w *Watcher) Prompt(text string) error {
	w.mu.Lock()
	host, job := w.host, w.job
	w.mu.Unlock()
	if !job.Program.IsAgent() {
		return ErrNoAgent
	}
	return host.PromptWhile(text, func() error {
		if group, err := host.Foreground(); err != nil || !inGroup(job.Process, group) || isInteractiveShell(job.Process.Arguments()) {
			return ErrNoAgent
		}
		return nil
	})
}
