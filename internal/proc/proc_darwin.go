package proc

import (
	"fmt"
	"slices"

	"golang.org/x/sys/unix"
)

// Process states, from sys/proc.h.
const (
	stateStopped = 4
	stateZombie  = 5
)

func describe(process *unix.KinfoProc) info {
	return info{
		ID:     ID{PID: int(process.Proc.P_pid), Start: process.Proc.P_starttime.Nano()},
		parent: int(process.Eproc.Ppid),
		zombie: process.Proc.P_stat == stateZombie, stopped: process.Proc.P_stat == stateStopped,
	}
}

func lookup(pid int) (info, error) {
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return info{}, fmt.Errorf("look at process %d: %w", pid, err)
	}
	return describe(process), nil
}

func all() []info {
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // whatever could be listed
	processes := make([]info, len(table))
	for i := range table {
		processes[i] = describe(&table[i])
	}
	return processes
}

// AdoptOrphans does nothing, since macOS gives every orphan to launchd. A [ID.Mark] stands in for it.
func AdoptOrphans() error { return nil }

// adopted reports whether pid began with id's mark. macOS does not tell for its own programs.
func (id ID) adopted(pid int) bool { return slices.Contains(environment(pid), id.Mark()) }

// adopters returns the processes whose marks child began with.
func adopters(child ID) ([]ID, error) {
	marks, err := marksIn(environment(child.PID))
	// One that has ended meanwhile may have left its pid to another.
	if !child.Alive() {
		return nil, fmt.Errorf("process %d has ended", child.PID)
	}
	return marks, err
}
