//go:build unix

package e2e

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"tyba/internal/needs"
)

// BenchmarkTerminal prints to a terminal through a session with its card, and
// through script(1) in turn. "ratio" is the median of tyba's throughput over script's.
func BenchmarkTerminal(b *testing.B) {
	needs.Program(b, "script")
	needAgent(b, "claude")
	const size = 16 << 20
	for _, load := range []struct{ name, start, unit string }{
		{"text", "", strings.Repeat("lorem ipsum ", 8) + "\n"},
		{"frames", "\x1b[?1049h", "\x1b[?2026h\x1b[12;3H\x1b[38;5;174m✻\x1b[39m Reading \x1b[1mscreen.go\x1b[22m and others\x1b[K\x1b[?2026l"},
	} {
		b.Run(load.name, func(b *testing.B) {
			w := newWorld(b)
			w.script()
			w.write("output", load.start+strings.Repeat(load.unit, size/len(load.unit)+1))
			w.standIn("claude", "flood", greet+"cat output")
			var ratios []float64
			var total time.Duration
			for b.Loop() {
				ours := timeOutput(b, w.command(w.tyba, "claude", "flood"), size)
				theirs := timeOutput(b, w.command("script", "-qc", "cat output", os.DevNull), size)
				ratios, total = append(ratios, float64(theirs)/float64(ours)), total+ours
			}
			slices.Sort(ratios)
			b.ReportMetric(ratios[len(ratios)/2], "ratio")
			b.ReportMetric(float64(size*len(ratios))/1e6/total.Seconds(), "MB/s")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// timeOutput returns how long size bytes take to come from a command, without its start.
func timeOutput(b *testing.B, cmd *exec.Cmd, size int64) time.Duration {
	const lead = 4 << 10
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 120, Rows: 40})
	must(b, err)
	defer terminal.Close()
	_, err = io.CopyN(io.Discard, terminal, lead)
	must(b, err)
	start := time.Now()
	_, err = io.CopyN(io.Discard, terminal, size-lead)
	must(b, err)
	took := time.Since(start)
	_, _ = io.Copy(io.Discard, terminal) // it ends with an error, when the terminal closes
	must(b, cmd.Wait())
	return took
}
