package proc

import (
	"slices"
	"testing"
)

func TestAHiddenEnvironmentIsNotTakenForAnUnmarkedOne(t *testing.T) {
	id := ID{PID: 7, Start: 99}
	if marks, err := marksIn([]string{"HOME=/", id.Mark(), ""}); err != nil || !slices.Equal(marks, []ID{id}) {
		t.Errorf("got %v, %v", marks, err)
	}
	if marks, err := marksIn([]string{"HOME=/"}); err != nil || marks != nil {
		t.Errorf("without a mark: %v, %v", marks, err)
	}
	for _, hidden := range [][]string{nil, {"", ""}} {
		if _, err := marksIn(hidden); err == nil {
			t.Errorf("%q passes", hidden)
		}
	}
}
