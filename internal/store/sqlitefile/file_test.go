package sqlitefile

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"tyba/internal/testkit"
)

// Any bytes can be read as a page or a log, and a row has no more text than the file.
func FuzzPage(f *testing.F) {
	database, err := os.ReadFile("../testdata/v2/tyba.db")
	testkit.Must(f, err)
	for page := range slices.Chunk(database, PageSize) {
		f.Add(page)
	}
	f.Fuzz(func(t *testing.T, page []byte) {
		data := make([]byte, 2*PageSize)
		copy(data, page)
		copy(data[PageSize:], page)
		visit := func(row Row) bool {
			for _, value := range row.Values {
				if text, _ := value.(string); len(text) > len(data) {
					t.Errorf("a value has %d bytes", len(text))
				}
			}
			return true
		}
		file := New(bytes.NewReader(data), int64(len(data)), bytes.NewReader(page))
		file.Walk(2, visit)
		file.Scan(visit)
	})
}
