package proc

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// Arguments returns the command line of the process, or nil if it cannot be read.
func (id ID) Arguments() []string {
	args, _ := startingState(id.PID)
	return args
}

func environment(pid int) []string {
	_, env := startingState(pid)
	return env
}

func startingState(pid int) (args, env []string) {
	// The count, the executable's path, padding, the arguments and then the environment.
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 {
		return nil, nil
	}
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	fields := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	count := min(int(binary.NativeEndian.Uint32(data)), len(fields))
	return fields[:count], fields[count:]
}

// Dir returns "", since macOS tells the working directory of a process only through cgo.
func (ID) Dir() string { return "" }
