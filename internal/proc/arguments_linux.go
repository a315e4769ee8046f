package proc

import (
	"fmt"
	"os"
	"strings"
)

// Arguments returns the command line of the process, or nil if it cannot be read.
func (id ID) Arguments() []string {
	line, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", id.PID))
	if err != nil {
		return nil
	}
	return strings.Split(strings.TrimRight(string(line), "\x00"), "\x00")
}

// Dir returns the working directory of the process, or "" if it cannot be read.
func (id ID) Dir() string {
	dir, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", id.PID))
	return dir
}
