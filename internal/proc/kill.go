package proc

import (
	"os"
	"slices"
	"time"
)

// KillAll kills the processes that find returns, again and again since they may
// be starting others, and reports whether none is left. It spares this process.
func KillAll(find func() []ID) bool {
	return Await(5*time.Second, func() bool {
		victims := slices.DeleteFunc(find(), func(id ID) bool { return id.PID == os.Getpid() })
		for _, victim := range victims {
			victim.Signal(os.Kill)
		}
		return len(victims) == 0
	})
}

// Await reports whether a condition on other people's children, who cannot be waited for, comes true in time.
func Await(limit time.Duration, done func() bool) bool {
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > limit {
			return false
		}
	}
	return true
}

// KillTree kills the process's descendants, then the process.
func (id ID) KillTree() {
	KillAll(id.Descendants)
	id.Signal(os.Kill)
	Await(5*time.Second, func() bool { return !id.Alive() })
}

// StopGrace is how long an agent has to save its conversation before it is killed.
const StopGrace = 3 * time.Second
