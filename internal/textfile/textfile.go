// Package textfile reads files as people's editors save them.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSize is far above any settings file, and keeps a repository's link to /dev/zero from filling the memory.
const maxSize = 16 << 20

// Read returns a file's text as UTF-8 without a byte order mark.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxSize {
		return nil, fmt.Errorf("%s is larger than the limit of 16 MiB", path)
	}
	return Decode(data)
}

// Decode is [Read] for bytes already in hand.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return text, err
}
