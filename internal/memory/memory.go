// Package memory keeps a rare large input from costing a long-lived process its footprint.
package memory

import (
	"runtime"
	"runtime/debug"
	"sync"
)

const (
	// large is the size in bytes of an input that is worth a collection's time.
	large = 256 << 10
	// The collector aims to stay within baseLimit, and perByte for each byte of the inputs at hand.
	baseLimit = 64 << 20
	perByte   = 4
)

var inputs struct {
	sync.Mutex
	bytes, usualLimit int64
}

// Conserve sets a soft limit on memory while an input of this size is worked on. Done returns the memory
// to the system, which an idle process would otherwise keep for minutes. Neither costs a small input anything.
func Conserve(size int) (done func()) {
	if size < large {
		return func() {}
	}
	account(int64(size))
	return func() {
		account(-int64(size))
		// The first collection only moves the buffers that encoding/json pools to where the second frees them.
		runtime.GC()
		debug.FreeOSMemory()
	}
}

func account(change int64) {
	inputs.Lock()
	defer inputs.Unlock()
	if inputs.bytes == 0 {
		inputs.usualLimit = debug.SetMemoryLimit(-1)
	}
	inputs.bytes += change
	if inputs.bytes == 0 {
		debug.SetMemoryLimit(inputs.usualLimit)
	} else {
		debug.SetMemoryLimit(baseLimit + perByte*inputs.bytes)
	}
}
