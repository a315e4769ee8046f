// Package proc looks at the machine's processes: who descends from whom, and who is still there.
package proc

import (
	"errors"
	"fmt"
	"os"
)

// An ID names a process for good. A pid alone does not, since pids are reused.
type ID struct {
	PID int `json:"pid"`
	// Start is when the process began, in the system's own unit.
	Start int64 `json:"start"`
}

// info is what each system's lookup reports.
type info struct {
	ID
	parent          int
	zombie, stopped bool
}

// Identify returns the ID of the process that has pid now.
func Identify(pid int) (ID, error) {
	process, err := lookup(pid)
	return process.ID, err
}

func (id ID) current() (info, bool) {
	process, err := lookup(id.PID)
	return process, err == nil && process.ID == id && !process.zombie
}

// Alive reports whether the process has not ended.
func (id ID) Alive() bool {
	_, alive := id.current()
	return alive
}

// Suspended reports whether the process is stopped, as by Ctrl-Z.
func (id ID) Suspended() bool {
	process, alive := id.current()
	return alive && process.stopped
}

// Signal sends sig if the process is alive.
func (id ID) Signal(sig os.Signal) {
	process, err := os.FindProcess(id.PID)
	if err != nil {
		return
	}
	if id.Alive() {
		_ = process.Signal(sig) // it may have ended meanwhile
	}
	_ = process.Release()
}

var errParentGone = errors.New("its parent has just ended")

// Ancestors returns the parent of pid, that one's parent and so on, and whoever has adopted it.
func Ancestors(pid int) ([]ID, error) {
	for attempt := 1; ; attempt++ {
		chain, err := ancestors(pid)
		// An orphan has a new parent a moment later.
		if errors.Is(err, errParentGone) && attempt < 5 {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("trace the ancestors of process %d: %w", pid, err)
		}
		return chain, nil
	}
}

func ancestors(pid int) ([]ID, error) {
	child, err := lookup(pid)
	if err != nil {
		return nil, err
	}
	chain, err := adopters(child.ID)
	if err != nil {
		return nil, err
	}
	for child.parent > 0 {
		parent, err := lookup(child.parent)
		if err != nil || parent.Start > child.Start {
			// An ancestor that is out of sight ends the chain, unless its child has found another.
			if again, err := lookup(child.PID); err != nil || again.parent != child.parent {
				return nil, errParentGone
			}
			break
		}
		chain = append(chain, parent.ID)
		child = parent
	}
	return chain, nil
}

// Descendants returns the living processes below id.
func (id ID) Descendants() []ID {
	if !id.Alive() {
		return nil
	}
	children := map[int][]info{}
	for _, process := range all() {
		if id.adopted(process.PID) {
			process.parent = id.PID
		}
		children[process.parent] = append(children[process.parent], process)
	}
	var found []ID
	for queue := []ID{id}; len(queue) > 0; queue = queue[1:] {
		for _, child := range children[queue[0].PID] {
			if !child.zombie && child.Start >= queue[0].Start {
				found = append(found, child.ID)
				queue = append(queue, child.ID)
			}
		}
		delete(children, queue[0].PID)
	}
	return found
}
