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

// Mark returns the variable, NAME=value, by which id knows the orphans that inherit it.
func (id ID) Mark() string { return fmt.Sprintf("TYBA_BELOW_%d=%d", id.PID, id.Start) }

// adopted reports whether pid began with id's mark. A process that was given an empty environment has not.
func (id ID) adopted(pid int) bool { return slices.Contains(environment(pid), id.Mark()) }
