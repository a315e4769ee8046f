//go:build unix

package proc

import (
	"os"
	"slices"
)

// StartedWith returns the other processes that began with variable, NAME=value,
// in their environment. It finds those whose line of descent has been cut.
func StartedWith(variable string) []ID {
	var found []ID
	for _, process := range all() {
		if process.PID != os.Getpid() && slices.Contains(environment(process.PID), variable) {
			found = append(found, process.ID)
		}
	}
	return found
}
