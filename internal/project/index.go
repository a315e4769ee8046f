package project

import (
	"encoding/binary"
	"path/filepath"
	"strings"
)

// TrackedLinks returns the symbolic links in git's index, relative to the root.
// It fails for the rarer formats: compressed names, split indexes and SHA-256.
func (p Project) TrackedLinks() (links []string, ok bool) {
	const (
		headerSize, modeAt, flagsAt = 12, 24, 60
		extended                    = 0x40
		link                        = 0o12
	)
	index := read(filepath.Join(p.GitDir, "index"), 64<<20)
	if p.GitDir == "" || len(index) < headerSize || index[:8] != "DIRC\x00\x00\x00\x02" && index[:8] != "DIRC\x00\x00\x00\x03" ||
		strings.Contains(read(filepath.Join(p.CommonDir, "config"), 1<<20), "sha256") {
		return nil, false
	}
	rest := index[headerSize:]
	for range binary.BigEndian.Uint32([]byte(index[8:headerSize])) {
		nameAt := flagsAt + 2
		if len(rest) < nameAt+2 {
			return nil, false
		}
		if rest[flagsAt]&extended != 0 {
			nameAt += 2
		}
		name, _, _ := strings.Cut(rest[nameAt:], "\x00")
		if rest[modeAt+2]>>4 == link {
			links = append(links, name)
		}
		rest = rest[min((nameAt+len(name)+8)&^7, len(rest)):]
	}
	return links, !strings.Contains(rest, "link\x00") // the extension of a split index
}
