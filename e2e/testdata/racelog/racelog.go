//go:build unix

// Package racelog is linked into the tests' race-detecting tyba, and makes each
// of its processes write its reports to one directory.
//
// The detector takes its options only from GORACE, as a process starts. tyba
// withholds that variable from agents, and so from their hooks. So each process
// replaces itself with one that has it.
//
// This must happen before the hook is served, which is from an init. It does
// while the package sorts before tyba/internal/hook and imports nothing that os does not.
package racelog

import (
	"os"
	"syscall"
	"time"
)

// dir is set by the linker.
var dir string

func init() {
	if os.Getenv("GORACE") == "" {
		restart()
	}
	_ = os.Unsetenv("GORACE") // or tyba would list it as withheld
	if len(os.Args) == 2 && os.Args[1] == "_race" {
		raceOnPurpose()
		os.Exit(0)
	}
}

func restart() {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	_ = os.Setenv("GORACE", options())
	panic(syscall.Exec(self, os.Args, os.Environ()))
}

func options() string {
	const noSleep = "atexit_sleep_ms=0" // the default is a second at every exit
	if _, err := os.Stat(dir); err != nil {
		// In a sandbox that hides the directory, a race can still be fatal.
		return noSleep + " halt_on_error=1"
	}
	// The detector adds the process's id, which is not unique among jails.
	return noSleep + " log_path='" + dir + "/" + time.Now().Format("150405.000000000") + "'"
}

// raceOnPurpose lets a test see that reports arrive.
func raceOnPurpose() {
	shared := 0
	done := make(chan struct{})
	go func() {
		shared++
		close(done)
	}()
	shared++
	<-done
}
