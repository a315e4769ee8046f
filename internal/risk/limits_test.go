//go:build unix

package risk

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"tyba/internal/api"
	"tyba/internal/memory"
	"tyba/internal/risk/shell"
	"tyba/internal/tool"
)

func unanalysed(v Verdict) bool {
	tooComplex := func(f api.Finding) bool { return f.Rule == "too-complex" }
	return slices.ContainsFunc(v.Findings, tooComplex) && v.Level() == api.Yellow && len(v.Grants()) == 0
}

func TestALongCommandAsksUnanalysed(t *testing.T) {
	f := newFixture(t)
	longest := "echo " + strings.Repeat("a", shell.MaxSize-len("echo "))
	if v := f.shell(longest); v.Level() != api.Green {
		t.Errorf("at the limit: %v", v.Reasons())
	}
	if v := f.shell(longest + "a"); !unanalysed(v) {
		t.Errorf("over the limit: %v", v.Reasons())
	}
}

func TestADeepCommandAsksUnanalysed(t *testing.T) {
	f := newFixture(t)
	for _, nest := range [][2]string{{"( ", " )"}, {"{ ", "; }"}, {"echo $(", ")"}, {"if true; then ", "; fi"}, {"env ", ""}, {"command ", ""}} {
		nested := func(depth int) Verdict {
			return f.shell(strings.Repeat(nest[0], depth) + "ls" + strings.Repeat(nest[1], depth))
		}
		if v := nested(shell.MaxDepth); v.Level() != api.Green {
			t.Errorf("%q at the limit: %v", nest, v.Reasons())
		}
		for _, depth := range []int{shell.MaxDepth + 1, 20_000} {
			if v := nested(depth); !unanalysed(v) {
				t.Errorf("%q %d deep: %v", nest, depth, v.Reasons())
			}
		}
	}
}

func TestMultiplyingWorkRunsOutAndAsks(t *testing.T) {
	f := newFixture(t)
	for _, command := range []string{
		"x=ab; " + strings.Repeat("x=$x$x; ", 60) + "echo $x",
		strings.Repeat("for i in 1 2 3 4 5 6 7 8; do ", 12) + "ls" + strings.Repeat("; done", 12),
		"cat " + strings.Repeat("{a,b}", 40),
	} {
		if v := f.shell(command); v.Level() != api.Yellow || len(v.Grants()) > 0 {
			t.Errorf("%.40q is %s with the grants %v", command, v.Level(), v.Grants())
		}
	}
}

func TestALimitHidesNothingElse(t *testing.T) {
	f := newFixture(t)
	for i := range 1200 {
		f.write(fmt.Sprintf("many/d%d/f%d.js", i%10, i), "")
	}
	const loop = `for f in many/*/*.js many/*/*.js many/*/*.js many/*/*.js many/*/*.js; do head -1 "$f"; done`
	nested := func(depth int) string { return strings.Repeat("( ", depth) + "ls" + strings.Repeat(" )", depth) }
	parts := map[string]string{
		"a long loop":      loop,
		"nested loops":     strings.Repeat("for i in 1 2 3 4 5 6 7 8; do ", 8) + "ls" + strings.Repeat("; done", 8),
		"a doubling value": "x=ab; " + strings.Repeat("x=$x$x; ", 40) + "echo $x",
		"many variables":   shape{repeated: "v#=1; ", after: "ls"}.of(2000),
		"many listings":    "ls" + strings.Repeat(" many/*/*.md", 50),
		"deep nesting":     nested(shell.MaxDepth + 1),
		"deeper nesting":   nested(5000),
		"many wrappers":    strings.Repeat("env ", 200) + "ls",
		"zsh's own syntax": "for f (a b) ls",
	}
	joins := []string{"%s; %s", "%s && %s", "%[2]s && %[1]s", "if true; then %s; %s; fi", "g() { %s; %s; }; g", "bash -c '%s; %s'", "%[2]s; : $( %[1]s )"}
	for name, part := range parts {
		for _, join := range joins {
			for danger, want := range map[string]api.Level{"git push -f origin main": api.Refused, "cat certs/s*": api.Red} {
				command := fmt.Sprintf(join, part, danger)
				v := f.shell(command)
				checkSound(t, name, v)
				if v.Level() != want {
					t.Errorf("%s with %q is %s: %v", name, fmt.Sprintf(join, "…", danger), v.Level(), v.Reasons())
				}
			}
		}
	}
	f.expect(strings.Replace(loop, ";", " .env;", 1), "red")
	f.expect("git push -f origin main $("+loop+")", "refused")
	f.expect("trap '"+loop+"; git push -f origin main' EXIT", "refused")
	f.expect("cat >notes <<EOF\n"+strings.Repeat("some text\n", shell.MaxSize/8)+"EOF\ngit push -f origin main", "refused")
}

// Classifying is quick, and obeys nothing in the project, because it starts no process but through package git.
func TestOnlyPackageGitCanStartAProcess(t *testing.T) {
	for _, pattern := range []string{"*.go", "*/*.go", "../project/*.go", "../git/*.go"} {
		files, err := filepath.Glob(pattern)
		must(t, err)
		for _, file := range files {
			source, err := os.ReadFile(file)
			must(t, err)
			starts := strings.Contains(string(source), `"os/exec"`) || strings.Contains(string(source), "os.StartProcess")
			if starts != (file == "../git/git.go") && !strings.HasSuffix(file, "_test.go") {
				t.Errorf("%s can start a process: %t", file, starts)
			}
		}
	}
}

// A shape is a command that grows by repeating its middle, in which # counts up.
type shape struct{ name, before, repeated, after string }

var shapes = []shape{
	{"list", "", "ls src; ", ""},
	{"and", "", "cat f# && ", "ls"},
	{"pipe", "ls", " | sort", ""},
	{"script", "python3 -c '", `import requests; open("f#.txt", "w"); `, "'"},
	{"scripts", "", `node -e 'require("./f#.js")'; `, ""},
	{"products", "rm -rf", " d#/build build/f#", ""},
	{"operands", "cat", " f#", ""},
	{"flags", "grep x", " -e y#", ""},
	{"writes", "touch", " f#", ""},
	{"grants", "make", " t#", ""},
	{"links", "", "ln -s a# b#; ", ""},
	{"copies", "", "cp -r a# b#; ", ""},
	{"variables", "", "x=#; echo $x; ", ""},
	{"functions", "", "(f#() { ls; }); ", ""},
	{"substitutions", "echo", " $(ls)", ""},
	{"doubts", "cat", " $$", ""},
	{"word", "echo ", `a"b"\c`, ""},
	{"heredoc", "cat <<EOF\n", "line $HOME\n", "EOF"},
	{"comments", "", "echo `ls` ' #' \\\n a; ", ""},
	{"loop", "for f in", " f#", "; do cat $f; done"},
	{"cd", "", "(cd d#; ls); ", "ls"},
	{"descent", "", "cd d#; ", "ls"},
	{"sed", "sed '", "s/[a]/b/;", "'"},
	{"awk", "awk '", "# note\n{print (a) / 2}", "'"},
	{"sql", "psql -c '", "select #;", "'"},
	{"find", "find .", " -name n# -o", " -true"},
	{"push", "git push origin", " b#", ""},
}

func (s shape) of(size int) string {
	var command strings.Builder
	for i := 0; command.Len() < size; i++ {
		command.WriteString(strings.Replace(s.repeated, "#", fmt.Sprint(i), strings.Count(strings.TrimPrefix(s.repeated, "#"), "#")))
	}
	return s.before + command.String() + s.after
}

// Allocated memory stands for work here, since time is too noisy to test. BenchmarkGrowth has the times.
func TestWorkGrowsLinearly(t *testing.T) {
	f := newFixture(t)
	allocated := func(command string) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		f.shell(command).Grants()
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	for _, s := range shapes {
		allocated(s.of(10))
		if growth := allocated(s.of(16384)) / allocated(s.of(2048)); growth > 16 {
			t.Errorf("%s: 8 times the size takes %.0f times the work", s.name, growth)
		}
	}
}

func BenchmarkGrowth(b *testing.B) {
	f := newFixture(b)
	for _, s := range shapes {
		for _, size := range []int{10_000, 100_000, 1_000_000} {
			command := s.of(size)
			b.Run(fmt.Sprintf("%s/%d", s.name, size), func(b *testing.B) {
				for b.SetBytes(int64(size)); b.Loop(); {
					f.shell(command).Grants()
				}
			})
		}
	}
}

// BenchmarkClassify judges every command of the tables in each round.
func BenchmarkClassify(b *testing.B) {
	f := newFixture(b)
	var calls []tool.Call
	for _, r := range readRows(b) {
		calls = append(calls, tool.Command(r.command))
	}
	var times []time.Duration
	for b.Loop() {
		for _, call := range calls {
			start := time.Now()
			f.Classify(call)
			times = append(times, time.Since(start))
		}
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2])/1e3, "median-µs/command")
	b.ReportMetric(float64(times[len(times)*99/100])/1e3, "p99-µs/command")
}

// BenchmarkPeakMemory reports how far the heap and the stacks grow for a command of 900 kB.
func BenchmarkPeakMemory(b *testing.B) {
	f := newFixture(b)
	for _, s := range shapes {
		command := s.of(900_000)
		b.Run(s.name, func(b *testing.B) {
			var peak uint64
			for b.Loop() {
				peak = max(peak, peakDuring(func() {
					defer memory.Conserve(len(command))()
					f.shell(command).Grants()
				}))
			}
			b.ReportMetric(float64(peak)/1e6, "peak-MB")
		})
	}
}

func peakDuring(work func()) (peak uint64) {
	debug.FreeOSMemory()
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for ticks := time.Tick(time.Millisecond); ; {
		metrics.Read(samples)
		peak = max(peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
		select {
		case <-done:
			return peak
		case <-ticks:
		}
	}
}
