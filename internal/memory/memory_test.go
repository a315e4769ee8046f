package memory

import (
	"runtime/debug"
	"runtime/metrics"
	"testing"
)

func held() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}

var input []byte

func TestTheMemoryAndTheLimitReturn(t *testing.T) {
	const size = 100 << 20
	limit := debug.SetMemoryLimit(-1)
	first, second := Conserve(size), Conserve(large)
	input = make([]byte, size)
	during := held()
	input = nil
	first()
	if debug.SetMemoryLimit(-1) == limit {
		t.Error("the limit went while an input was at hand")
	}
	second()
	if after := held(); after > during-size/2 || debug.SetMemoryLimit(-1) != limit {
		t.Errorf("%d bytes are held, of %d; the limit is %d", after, during, debug.SetMemoryLimit(-1))
	}
}
