package risk

import (
	"fmt"
	"slices"
)

// Level is a colour. A greater level is worse, and the zero value is no colour at all.
type Level int

// The colours, from harmless to never allowed.
const (
	Green   Level = iota + 1 // runs at once
	Yellow                   // asks, unless granted
	Red                      // always asks
	Refused                  // denied without asking
)

var levelNames = []string{"unknown", Green: "green", Yellow: "yellow", Red: "red", Refused: "refused"}

func (l Level) String() string { return levelNames[l] }

// MarshalText implements [encoding.TextMarshaler].
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (l *Level) UnmarshalText(text []byte) error {
	level := Level(slices.Index(levelNames, string(text)))
	if level < Green {
		return fmt.Errorf("%q is no risk: use green, yellow, red or refused", text)
	}
	*l = level
	return nil
}
