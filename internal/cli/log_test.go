package cli

import (
	"testing"
	"time"
)

func TestParseTime(t *testing.T) {
	now := time.Date(2026, 12, 25, 12, 0, 0, 0, time.FixedZone("", -3*3600))
	for text, want := range map[string]string{
		"90m":                  "2026-12-25T10:30:00-03:00",
		"7d":                   "2026-12-18T12:00:00-03:00",
		"2026-12-01":           "2026-12-01T00:00:00-03:00",
		"2026-12-01 09:30":     "2026-12-01T09:30:00-03:00",
		"2026-12-01T09:30:05Z": "2026-12-01T09:30:05Z",
	} {
		if got, err := parseTime(text, now); err != nil || got.Format(time.RFC3339) != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"yesterday", "-1h", "d", "-1d", "99999999999999999d", "7", "2026-13-01"} {
		if got, err := parseTime(text, now); err == nil {
			t.Errorf("%s was read as %v", text, got)
		}
	}
}
