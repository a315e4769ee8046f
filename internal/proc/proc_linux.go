package proc

import (
	"bytes"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Positions in /proc/PID/stat, counted from the field after the command's name.
const (
	statState  = 0
	statParent = 1
	statStart  = 19
)

func lookup(pid int) (info, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return info{}, err
	}
	// The name may hold spaces and parentheses of its own.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= statStart {
		return info{}, fmt.Errorf("process %d has an unreadable status", pid)
	}
	process := info{ID: ID{PID: pid}, zombie: fields[statState] == "Z", stopped: fields[statState] == "T"}
	if process.parent, err = strconv.Atoi(fields[statParent]); err != nil {
		return info{}, err
	}
	process.Start, err = strconv.ParseInt(fields[statStart], 10, 64)
	return process, err
}

func all() []info {
	entries, _ := os.ReadDir("/proc") // whatever could be listed
	var processes []info
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if process, err := lookup(pid); err == nil {
				processes = append(processes, process)
			}
		}
	}
	return processes
}

func environment(pid int) []string {
	env, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)) // another user's is not ours to find
	return strings.Split(string(env), "\x00")
}

// On Linux the adopter of an orphan becomes its parent, so there is nothing more to find out.
func (ID) adopted(int) bool     { return false }
func adopters(ID) ([]ID, error) { return nil, nil }

// AdoptOrphans keeps every process started below this one a descendant of it, however it detaches.
func AdoptOrphans() error {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("become a subreaper: %w", err)
	}
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, unix.SIGCHLD)
	go reapOrphans(ended)
	return nil
}

// reapOrphans collects adopted children that have ended. They are told from
// this process's own children by nobody having waited for them in a long while.
func reapOrphans(ended <-chan os.Signal) {
	const unclaimedAfter = 5 * time.Second
	for range ended {
		zombies := endedChildren()
		if len(zombies) == 0 {
			continue
		}
		time.Sleep(unclaimedAfter)
		for _, zombie := range zombies {
			if now, err := Identify(zombie.PID); err == nil && now == zombie {
				_, _ = unix.Wait4(zombie.PID, nil, unix.WNOHANG, nil)
			}
		}
	}
}

func endedChildren() []ID {
	// Asking the kernel first spares most scans of /proc.
	var waiting unix.Siginfo
	if err := unix.Waitid(unix.P_ALL, 0, &waiting, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil); err != nil || waiting.Signo == 0 {
		return nil
	}
	var zombies []ID
	for _, process := range all() {
		if process.zombie && process.parent == os.Getpid() {
			zombies = append(zombies, process.ID)
		}
	}
	return zombies
}
