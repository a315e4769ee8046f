package lang

import (
	"embed"
	"fmt"
	"io/fs"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// Each file holds the phrases of one area, as a table a format.
// `go test ./internal/lang` prints the entries that are missing, unused or short of a placeholder.
//
//go:embed catalog/*.toml
var catalogFiles embed.FS

type translation struct {
	PT string `toml:"pt"`
	ES string `toml:"es"`
}

// Catalog maps English formats to this language's. It is nil for English, and must not be changed.
func (l Language) Catalog() map[string]string {
	if l != PT && l != ES {
		return nil
	}
	return catalogs()[l]
}

var catalogs = sync.OnceValue(func() map[Language]map[string]string {
	// The tests prove that the embedded files parse; what does not stays English.
	translations, _ := readTranslations()
	byLanguage := map[Language]map[string]string{PT: {}, ES: {}}
	for format, t := range translations {
		byLanguage[PT][format], byLanguage[ES][format] = t.PT, t.ES
	}
	return byLanguage
})

func readTranslations() (map[string]translation, error) {
	all := map[string]translation{}
	return all, fs.WalkDir(catalogFiles, "catalog", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := catalogFiles.ReadFile(name)
		if err == nil {
			err = toml.Unmarshal(data, &all)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	})
}
