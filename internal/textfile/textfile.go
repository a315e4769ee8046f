// Package textfile reads files as people's editors save them.
package textfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSize is far above any settings file.
const maxSize = 16 << 20

// Read returns a file's text as UTF-8 without a byte order mark. It opens no pipe or device: a
// repository's link to one would stall the reader, and a second reading would find it empty.
func Read(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !isNullDevice(info) {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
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

// isNullDevice recognises what people link a file to when they want it empty.
func isNullDevice(info fs.FileInfo) bool {
	null, err := os.Stat(os.DevNull)
	return err == nil && os.SameFile(info, null)
}
