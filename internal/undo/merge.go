package undo

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"

	"tyba/internal/checkpoint"
	"tyba/internal/git"
)

// merge takes an edit out of a file that has changed since, if the later changes do not touch it.
func (p *plan) merge(ctx context.Context, s *step, e edit) (clean bool, err error) {
	for _, file := range []checkpoint.File{s.want, e.Before, e.After} {
		if file.Kind != checkpoint.Regular || !file.Saved() || file.Size > p.limits.FileSize {
			return false, nil
		}
	}
	versions, err := p.contents(ctx, e.After.Blob, e.Before.Blob, s.want.Blob)
	if err != nil {
		return false, err
	}
	after, before, current := versions[0], versions[1], versions[2]
	switch {
	case s.merged != nil:
		current = s.merged
	case s.want.Blob == s.now.Blob:
		_, current = p.read(s.path)
	}
	var merged []byte
	switch {
	case after == nil || before == nil || current == nil:
		return false, nil
	case bytes.Equal(current, after):
		merged = before
	case bytes.Equal(before, after):
		merged = current
	default:
		if merged, err = p.mergeText(ctx, current, after, before); merged == nil {
			return false, err
		}
	}
	if s.want.Perm == e.After.Perm {
		s.want.Perm = e.Before.Perm
	}
	s.merged, s.want.Blob, s.want.Size = merged, checkpoint.BlobOf(merged), int64(len(merged))
	return true, nil
}

// contents returns those of the blobs, with nil for any that is gone.
func (s *selection) contents(ctx context.Context, blobs ...checkpoint.Blob) ([][]byte, error) {
	contents := make([][]byte, len(blobs))
	return contents, s.blobs.Read(ctx, blobs, func(at int, content *io.LimitedReader) (err error) {
		contents[at], err = io.ReadAll(content)
		return err
	})
}

// mergeText applies to current the changes from base to other. It returns nil if they conflict, or are not text.
func (p *plan) mergeText(ctx context.Context, current, base, other []byte) ([]byte, error) {
	dir, err := os.MkdirTemp("", "tyba-merge-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	for name, content := range map[string][]byte{"current": current, "base": base, "other": other} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return nil, err
		}
	}
	merged := bytes.NewBuffer([]byte{})
	err = p.git.Pipe(ctx, dir, nil, merged, "merge-file", "--stdout", "--quiet", "current", "base", "other")
	if git.ExitCode(err) > 0 {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return merged.Bytes(), nil
}
