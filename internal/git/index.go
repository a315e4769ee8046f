package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"tyba/internal/stamp"
)

// An IndexEntry is a tracked file as git last saw it.
type IndexEntry struct {
	// Path is from the top of the work tree.
	Path   string
	Object string
	Stamp  stamp.Stamp
	// Submodule is set where Object is a commit of another repository.
	Submodule bool
}

// Index shows visit the entries of the index in order. It reads no file of the work tree, whose top is root.
func (p Program) Index(ctx context.Context, root string, visit func(IndexEntry)) error {
	return p.Scan(ctx, root, nil, func(out *bufio.Reader) error {
		for {
			entry, err := readIndexEntry(out)
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return err
			}
			visit(entry)
		}
	}, "ls-files", "-z", "--stage", "--debug")
}

// readIndexEntry reads "MODE OBJECT STAGE\tPATH\0" and the five lines of facts that follow it.
func readIndexEntry(out *bufio.Reader) (entry IndexEntry, err error) {
	record, err := out.ReadSlice(0)
	if err != nil {
		return entry, err
	}
	facts, path, _ := bytes.Cut(record[:len(record)-1], []byte("\t"))
	mode, rest, _ := bytes.Cut(facts, []byte(" "))
	object, _, _ := bytes.Cut(rest, []byte(" "))
	entry = IndexEntry{Path: string(path), Object: string(object), Submodule: string(mode) == "160000"}
	for range 5 {
		line, err := out.ReadSlice('\n')
		if err != nil {
			return entry, fmt.Errorf("git's list of files ends early: %v", err) //nolint:errorlint // this is no ordinary end
		}
		name, value, _ := bytes.Cut(bytes.TrimSpace(line), []byte(": "))
		switch string(name) {
		case "ctime":
			entry.Stamp.Changed = nanoseconds(value)
		case "mtime":
			entry.Stamp.Modified = nanoseconds(value)
		case "size":
			size, _, _ := bytes.Cut(value, []byte("\t"))
			entry.Stamp.Size = number(size)
		}
	}
	entry.Stamp = entry.Stamp.Portable()
	return entry, nil
}

func nanoseconds(text []byte) int64 {
	seconds, fraction, _ := bytes.Cut(text, []byte(":"))
	return number(seconds)*1e9 + number(fraction)
}

// number is 0 for other text, which then matches no file.
func number(text []byte) int64 {
	n, _ := strconv.ParseInt(string(text), 10, 64)
	return n
}
