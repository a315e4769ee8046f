package checkpoint

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/gob"
	"fmt"
	"io"
	"maps"
	"strings"
	"time"

	"tyba/internal/git"
)

// A Writer feeds git fast-import, which takes bytes as they are and runs no filter. Its errors come out of [Store.Write].
type Writer struct {
	store *Store
	added map[Blob]bool
	// stream starts git at its first use.
	stream func() *bufio.Writer
}

// Write stores all that fill gives the writer. If it fails or the process dies, no ref has changed.
func (s *Store) Write(ctx context.Context, fill func(*Writer) error) error {
	input, feed := io.Pipe()
	buffer := bufio.NewWriterSize(feed, 64<<10)
	var done chan error
	w := &Writer{store: s, added: map[Blob]bool{}, stream: func() *bufio.Writer {
		if done == nil {
			done = make(chan error, 1)
			go func() {
				done <- s.runImport(ctx, input)
				_ = input.Close()
			}()
		}
		return buffer
	}}
	err := fill(w)
	if done == nil {
		return err
	}
	if err == nil {
		w.printf("done\n")
		_ = buffer.Flush() // git's own error says more
	}
	_ = feed.Close()
	if err := cmp.Or(err, <-done); err != nil {
		return err
	}
	maps.Copy(s.held, w.added)
	return nil
}

func (s *Store) runImport(ctx context.Context, input io.Reader) error {
	if err := s.initialize(ctx); err != nil {
		return err
	}
	// A call waits for this, so nothing is compressed, and more than a few objects stay in one pack.
	// The names in these trees are never checked out.
	return s.git.Pipe(ctx, s.dir, input, nil, "-c", "core.compression=0", "-c", "fastimport.unpackLimit=16",
		"-c", "core.protectNTFS=false", "-c", "core.protectHFS=false",
		"fast-import", "--quiet", "--done", "--force", "--depth=0")
}

func (w *Writer) printf(format string, args ...any) { fmt.Fprintf(w.stream(), format, args...) }

func (w *Writer) holds(blob Blob) bool { return w.store.held[blob] || w.added[blob] }

// Add stores content, and returns its name.
func (w *Writer) Add(content []byte) Blob {
	blob := BlobOf(content)
	if !w.holds(blob) {
		w.added[blob] = true
		w.store.written += int64(len(content))
		w.printf("blob\ndata %d\n", len(content))
		_, _ = w.stream().Write(content)
	}
	return blob
}

// Commit stores a change, in the place of any earlier one of its call.
func (w *Writer) Commit(c *Change) error {
	var manifest bytes.Buffer
	if err := gob.NewEncoder(&manifest).Encode(c); err != nil {
		return err
	}
	described := w.Add(manifest.Bytes())
	w.commit(changeRef(c.Call), fmt.Sprintf("What call %d changed", c.Call))
	w.file(manifestName, File{Kind: Regular, Blob: described})
	for _, f := range c.Files {
		w.file("before/"+treePath(f.Path), f.Before)
		w.file("after/"+treePath(f.Path), f.After)
	}
	for _, ref := range c.Refs {
		w.file("commits/"+ref.Before+".pack", File{Kind: Regular, Blob: ref.Pack})
	}
	return nil
}

// treePath renames what git would refuse in a tree. The manifest has the true paths.
func treePath(path string) string {
	names := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	for i, name := range names {
		if strings.EqualFold(name, ".git") || strings.EqualFold(name, ".gitmodules") {
			names[i] += " (saved)"
		}
	}
	return strings.Join(names, "/")
}

// commit begins one that has no parent and no files.
func (w *Writer) commit(ref, message string) {
	w.printf("commit %s\ncommitter tyba <> %d +0000\ndata %d\n%s\n", ref, time.Now().Unix(), len(message), message)
}

// file puts a file in the commit, unless its blob is only borrowed.
func (w *Writer) file(path string, f File) {
	mode := "100644"
	switch {
	case !f.Saved() || !w.holds(f.Blob):
		return
	case f.Kind == Link:
		mode = "120000"
	case f.Perm&0o100 != 0:
		mode = "100755"
	}
	w.printf("M %s %s %s\n", mode, f.Blob, quote(path))
}

func (w *Writer) deleteRef(ref string) {
	w.printf("reset %s\nfrom %s\n", ref, strings.Repeat("0", 2*sha1.Size))
}

// AddPack stores the objects that a ref led to and the others do not, and returns their size.
// If they do not fit in the room, they can be had for as long as git keeps them.
func (w *Writer) AddPack(ctx context.Context, program git.Program, ref *RefChange, others []string, room int64) int64 {
	pack := boundedBuffer{room: room}
	if program.Pipe(ctx, ref.Root, revisions(ref.Before, others), &pack, "pack-objects", "--revs", "--stdout", "-q") != nil {
		return 0
	}
	ref.Pack = w.Add(pack.content.Bytes())
	return int64(pack.content.Len())
}

// A boundedBuffer fails once it is given more than it has room for.
type boundedBuffer struct {
	content bytes.Buffer
	room    int64
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	b.room -= int64(len(p))
	if b.room < 0 {
		return 0, bytes.ErrTooLarge
	}
	return b.content.Write(p)
}
