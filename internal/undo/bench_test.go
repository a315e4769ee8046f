//go:build unix

package undo_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tyba/internal/api"
	"tyba/internal/grant"
	"tyba/internal/testkit"
	"tyba/internal/tool"
)

// BenchmarkCheckpoint measures how long calls wait at the gate, and reports the medians as multiples of git status.
// The first checkpoint has no head start here, as it has in a real session.
func BenchmarkCheckpoint(b *testing.B) {
	for _, c := range []struct {
		files      int
		attributes string
	}{{20_000, ""}, {20_000, "text=auto"}, {200_000, ""}, {200_000, "text=auto"}} {
		b.Run(fmt.Sprint(c.files, " files ", c.attributes), func(b *testing.B) {
			w := newWorld(b, "git init -q")
			if c.attributes != "" {
				testkit.Write(b, w.dir+"/.gitattributes", "* "+c.attributes+"\n")
			}
			for i := range c.files {
				testkit.Write(b, fmt.Sprintf("%s/pkg%d/mod%d/file%d.go", w.dir, i/2000, i/20%100, i), strings.Repeat(fmt.Sprintln("// line of", i), 20))
			}
			w.sh("git add -A; git commit -qm Start; git gc -q; for i in $(seq 20); do echo $i >>pkg0/mod0/file$((i-1)).go; echo $i >pkg1/new$i; done; git status")
			times := map[string][]time.Duration{}
			measure := func(name string, do func()) {
				start := time.Now()
				do()
				times[name] = append(times[name], time.Since(start))
			}
			for b.Loop() {
				s := w.start()
				s.Configured = []grant.Grant{grant.New(grant.Project)}
				call := func(name string, call tool.Call, effect string) {
					call.ID = name
					measure(name, func() { s.Decide(b.Context(), call) })
					w.sh(effect)
					measure(name+"-after", func() { s.Ran(call) })
				}
				measure("status", func() { w.sh("git status") })
				call("first", tool.Command("make"), "echo x >>pkg1/new1")
				call("later", tool.Command("make"), "echo x >>pkg1/new2; git add pkg1/new2")
				call("edit", tool.Call{Name: "Write", Actions: []tool.Action{tool.Write{Path: w.dir + "/pkg1/new3"}}}, "echo x >>pkg1/new3")
				s.end()
				if rows, _ := s.History.History(api.Filter{Session: s.Session, Changed: true}); len(rows) != 3 {
					b.Fatalf("%d of 3 calls have changes", len(rows))
				}
			}
			median := func(name string) float64 {
				return slices.Sorted(slices.Values(times[name]))[len(times[name])/2].Seconds()
			}
			b.ReportMetric(1000*median("status"), "status-ms")
			b.ReportMetric(1000*median("edit"), "edit-ms")
			for _, name := range []string{"first", "first-after", "later", "later-after"} {
				b.ReportMetric(median(name)/median("status"), name+"-x")
			}
		})
	}
}
