package store

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"tyba/internal/api"
	"tyba/internal/person/persontest"
	"tyba/internal/testkit"
)

// commandsOnDisk returns the lowest and highest N of every "command-N-" in the database's files.
func commandsOnDisk(t *testing.T, path string) (lowest, highest int) {
	lowest = 1 << 30
	for _, name := range []string{path, path + logSuffix} {
		data, err := os.ReadFile(name)
		testkit.Must(t, err)
		for after := range strings.SplitSeq(string(data), "command-") {
			digits, _, _ := strings.Cut(after, "-")
			if number, err := strconv.Atoi(digits); err == nil {
				lowest, highest = min(lowest, number), max(highest, number)
			}
		}
	}
	return lowest, highest
}

func TestPrunedCommandsLeaveTheFiles(t *testing.T) {
	for _, writer := range []string{"this release", "the first release"} {
		t.Run(writer, func(t *testing.T) {
			const count = 130
			path, random := scratchPath(t), rand.New(rand.NewPCG(1, 2))
			s := openAt(t, path)
			if writer == "the first release" {
				testkit.Must(t, s.exec("PRAGMA secure_delete = OFF"))
			}
			for i := 1; i <= count; i++ {
				call := someCall
				call.Summary = strings.Repeat(fmt.Sprintf("command-%d- ", i), 1+random.IntN(1<<random.IntN(10)))
				id, err := s.Ask(call)
				testkit.Must(t, err)
				for tick := time.Now().UnixMicro(); time.Now().UnixMicro() == tick; {
				}
				testkit.Must(t, testkit.ErrorOf(s.Settle(id, allowed, persontest.Verified(), nil)))
			}
			before := s.all(t, api.Filter{OldestFirst: true})
			testkit.Must(t, s.exec("DELETE FROM decisions WHERE id < 50"))

			pruner := openAt(t, path) // while a session keeps the log from being deleted
			for oldest := 60; oldest < count-20; oldest += 1 + random.IntN(8) {
				testkit.Must(t, pruner.Prune(t.Context(), before[oldest-1].Time))
				if lowest, highest := commandsOnDisk(t, path); lowest != oldest || highest != count {
					t.Errorf("after pruning up to %d, the files have the commands %d to %d", oldest, lowest, highest)
				}
			}
			kept := s.all(t, api.Filter{OldestFirst: true})
			if len(kept) < 20 || !reflect.DeepEqual(kept, before[count-len(kept):]) {
				t.Errorf("pruning changed the %d decisions that it kept", len(kept))
			}
			testkit.Must(t, Verify(t.Context(), path))
		})
	}
}
