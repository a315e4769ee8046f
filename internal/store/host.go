package store

import (
	"os"
	"sync"
)

// A host is where a process runs: a machine, or a container on one. A field that the system does not tell is empty.
type host struct {
	// Name can change at any time, and containers often lack a Machine or share their image's.
	Name    string `json:"name"`
	Machine string `json:"machine"`
	// Boot names the running kernel, and Namespace the processes that this one can see.
	Boot      string `json:"boot"`
	Namespace string `json:"namespace"`
}

var thisHost = sync.OnceValue(func() host {
	h := identifyHost()
	h.Name, _ = os.Hostname()
	return h
})

// sharesProcesses reports whether a process id means the same on both.
func (h host) sharesProcesses(other host) bool {
	return h.Boot == other.Boot && h.Namespace == other.Namespace
}

// rebootedSince reports whether the other is this same machine before a restart.
func (h host) rebootedSince(other host) bool {
	return h.Boot != other.Boot && h.Machine == other.Machine && h.Name == other.Name
}
