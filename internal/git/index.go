package git

import (
	"context"
	"encoding/hex"
	"strconv"
	"strings"

	"tyba/internal/project"
)

// Index returns the entries of a work tree's index in order, and reads none of its files.
// Those of a format that only git itself can read have no stamps.
func (p Program) Index(ctx context.Context, tree project.Project) (entries []project.IndexEntry, err error) {
	if tree.Index(func(e project.IndexEntry) { entries = append(entries, e) }) {
		return entries, nil
	}
	records, err := p.Records(ctx, tree.Root, "\x00", "ls-files", "-z", "--stage")
	entries = nil
	for _, record := range records {
		facts, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(facts); len(fields) == 3 {
			mode, _ := strconv.ParseUint(fields[0], 8, 32)
			object, _ := hex.DecodeString(fields[1])
			entries = append(entries, project.IndexEntry{Path: path, Type: project.TypeOf(uint32(mode)), Object: string(object)})
		}
	}
	return entries, err
}
