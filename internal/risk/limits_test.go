//go:build unix

package risk

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"tyba/internal/api"
	"tyba/internal/risk/shell"
	"tyba/internal/tool"
)

func unanalysed(v Verdict) bool {
	return len(v.Findings) == 1 && v.Findings[0].Rule == "too-complex" && v.Level() == api.Yellow && len(v.Grants()) == 0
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
		if growth := allocated(s.of(4096)) / allocated(s.of(512)); growth > 16 {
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
