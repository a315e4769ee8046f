package config

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

// maxWarnings keeps a file of nothing but unknown keys from scrolling everything else away.
const maxWarnings = 10

// decode reads TOML into a struct, and returns a warning for each unknown key. Path is for messages.
func decode[T any](path string, text []byte, into *T) (warnings []string, err error) {
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(into)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var document any
		_ = toml.Unmarshal(text, &document) // it has just been parsed
		known := knownKeys(reflect.TypeFor[T](), nil)
		for _, e := range unknown.Errors {
			line, _ := e.Position()
			if err := checkMisplaced(e.Key(), lookUp(document, e.Key()), known); err != nil {
				return nil, fmt.Errorf("%s, line %d: %w", path, line, err)
			}
			warnings = append(warnings, fmt.Sprintf("%s, line %d: the unknown key %.100q is ignored", path, line, strings.Join(e.Key(), ".")))
		}
		if more := len(warnings) - maxWarnings; more > 0 {
			warnings = append(warnings[:maxWarnings], fmt.Sprintf("%s: so are %d more", path, more))
		}
		return warnings, nil
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := bad.Position()
		rest := bytes.Split(text, []byte("\n"))[line-1]
		character, _ := utf8.DecodeRune(rest[min(column-1, len(rest)):])
		return nil, fmt.Errorf("%s, line %d: %s", path, line, describeError(bad, character))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return nil, nil
}

// describeError words an error without the names of Go's types. The error points at character.
func describeError(bad *toml.DecodeError, character rune) string {
	message := strings.TrimPrefix(bad.Error(), "toml: ")
	if character >= utf8.RuneSelf && strings.Contains(message, "U+") {
		// The decoder would name its first byte, and so call a curly quote an â.
		return fmt.Sprintf("unexpected character %#U: TOML takes plain quotes and spaces", character)
	}
	mismatch := regexp.MustCompile(`^cannot (?:decode TOML|store an?) ([a-z ]+?) (?:into|in a) .*?(\S+)$`).FindStringSubmatch(message)
	if mismatch == nil {
		return message
	}
	found, goType := mismatch[1], mismatch[2]
	wanted := "a table"
	switch {
	case strings.HasSuffix(goType, "config.Rule"):
		wanted = "tables that each begin with [[rules]]"
	case strings.HasPrefix(goType, "[]") || goType == "slice":
		wanted = `a list such as ["a", "b"]`
	case goType == "bool":
		wanted = "true or false"
	case strings.HasPrefix(strings.TrimPrefix(goType, "u"), "int"):
		wanted = "a whole number"
	case goType == "string" || goType == "environ.Pattern":
		wanted = "text in quotes"
	}
	return fmt.Sprintf("%s takes %s, not this %s", strings.Join(bad.Key(), "."), wanted, found)
}
