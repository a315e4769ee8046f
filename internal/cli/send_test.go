package cli

import (
	"strings"
	"testing"

	"tyba/internal/api"
)

func TestAPromptReadsTheSameHoweverItWasSaved(t *testing.T) {
	for _, saved := range []string{"/go é", "\ufeff/go é", "\xff\xfe/\x00g\x00o\x00 \x00\xe9\x00"} {
		if got, err := readPrompt(strings.NewReader(saved)); err != nil || got != "/go é" {
			t.Errorf("%q reads as %q (%v)", saved, got, err)
		}
	}
}

func TestALongPromptIsNotCutToFit(t *testing.T) {
	got, err := readPrompt(strings.NewReader("\xff\xfe" + strings.Repeat("a\x00", 2*api.MaxText)))
	if err != nil || len(got) <= api.MaxText {
		t.Errorf("%d bytes (%v), which would be sent", len(got), err)
	}
}
