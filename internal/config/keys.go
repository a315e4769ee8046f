package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// knownKeys returns the dotted names of the settings in a struct, by their last part.
func knownKeys(settings reflect.Type, table []string) map[string]string {
	keys := map[string]string{}
	for field := range settings.Fields() {
		key := append(slices.Clip(table), field.Tag.Get("toml"))
		if field.Type.Kind() == reflect.Struct {
			maps.Copy(keys, knownKeys(field.Type, key))
		} else {
			keys[foldName(key[len(key)-1])] = strings.Join(key, ".")
		}
	}
	return keys
}

// foldName returns what the usual spellings of a name have in common.
func foldName(name string) string {
	return strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(name))
}

// checkMisplaced fails if an unknown key, or one in the table that it names, is a known
// setting in the wrong place. The user meant it to count, and it may have raised a risk.
func checkMisplaced(key []string, value any, known map[string]string) error {
	switch value := value.(type) {
	case map[string]any:
		if _, isRule := value["verdict"]; isRule && key[0] != "rules" {
			return fmt.Errorf("%.100q would have no effect: begin each rule with [[rules]]", strings.Join(key, "."))
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if err := checkMisplaced(append(slices.Clip(key), name), value[name], known); err != nil {
				return err
			}
		}
		return nil
	case []any:
		if len(value) > 0 && reflect.TypeOf(value[0]).Kind() == reflect.Map {
			return checkMisplaced(key, value[0], known)
		}
	}
	// A quoted key may have the dots in it.
	written := strings.Join(key, ".")
	meant, isKnown := known[foldName(written[strings.LastIndexByte(written, '.')+1:])]
	if !isKnown {
		return nil
	}
	place := "above the first [table]"
	if dot := strings.LastIndexByte(meant, '.'); dot >= 0 {
		place, meant = "under ["+meant[:dot]+"]", meant[dot+1:]
	}
	return fmt.Errorf("%.100q would have no effect: write %s %s", written, meant, place)
}

// lookUp returns the value of a key in a decoded document, or nil.
func lookUp(document any, key []string) any {
	for _, name := range key {
		table, _ := document.(map[string]any)
		document = table[name]
	}
	return document
}
