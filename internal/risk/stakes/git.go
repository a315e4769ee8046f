package stakes

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tyba/internal/git"
	"tyba/internal/project"
)

// A repository is asked only through plumbing that reads no file of the work
// tree. Commands such as status would run the filters that its config names.
type repository struct {
	project.Project
	program git.Program
	blobs   map[string]string // the index, from each file's full path to its object
}

// git returns the records that a command prints, and whether it succeeded.
func (r *repository) git(ctx context.Context, dir, separator string, args ...string) ([]string, bool) {
	records, err := r.program.Records(ctx, dir, separator, args...)
	return records, err == nil
}

// has reports whether the index holds a file as it is now.
func (r *repository) has(ctx context.Context, file string) bool {
	if r.blobs == nil {
		r.blobs = map[string]string{}
		entries, _ := r.git(ctx, r.Root, "\x00", "ls-files", "-z", "--stage") // without them, nothing counts as safe
		for _, entry := range entries {
			facts, name, _ := strings.Cut(entry, "\t")
			if fields := strings.Fields(facts); len(fields) == 3 {
				r.blobs[filepath.Join(r.Root, name)] = fields[1]
			}
		}
	}
	blob, tracked := r.blobs[file]
	return tracked && holds(file, blob)
}

// holds reports whether a file's content is that of the blob. Links, submodules and huge files are taken to be.
func holds(file, blob string) bool {
	const maxHashed = 16 << 20
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxHashed {
		return err == nil
	}
	content, err := os.Open(file)
	if err != nil {
		return false
	}
	defer content.Close()
	hash := sha1.New()
	if len(blob) == 2*sha256.Size {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00", info.Size())
	_, err = io.Copy(hash, content)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == blob
}

// changed returns the tracked files that differ from HEAD, in the work tree or the index.
func (r *repository) changed(ctx context.Context, dir string, pathspecs []string) ([]string, bool) {
	if len(pathspecs) == 0 {
		dir = r.Root
	}
	tracked, known := r.git(ctx, dir, "\x00", append([]string{"ls-files", "-z", "--full-name", "--"}, pathspecs...)...)
	files, _ := r.git(ctx, dir, "\x00", append([]string{"diff-index", "-z", "--cached", "--name-only", "--ignore-submodules", "HEAD", "--"}, pathspecs...)...) // fails before the first commit
	for _, name := range tracked {
		if ctx.Err() != nil {
			return nil, false
		}
		if !r.has(ctx, filepath.Join(r.Root, name)) {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), known && ctx.Err() == nil
}

func (r *repository) untracked(ctx context.Context, dir string, pathspecs []string, ignored bool) ([]string, bool) {
	args := []string{"ls-files", "-z", "--others"}
	if !ignored {
		args = append(args, "--exclude-standard")
	}
	return r.git(ctx, dir, "\x00", slices.Concat(args, []string{"--"}, pathspecs)...)
}

// stashes returns the message of the one that is named, or else all of them, newest first.
func (r *repository) stashes(ctx context.Context, named []string) ([]string, bool) {
	messages, known := r.git(ctx, r.Root, "\n", "log", "--walk-reflogs", "--format=%gs", "refs/stash", "--")
	if len(named) == 0 {
		return messages, known
	}
	at, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimPrefix(named[0], "stash@{"), "}"), 10, 16)
	if err != nil || int(at) >= len(messages) {
		return nil, false
	}
	return messages[at : at+1], known
}

// onlyOn returns the subjects of the commits that no branch, tag or remote has but these branches.
func (r *repository) onlyOn(ctx context.Context, branches []string) ([]string, bool) {
	args, others := []string{"rev-list", "--no-commit-header", "--format=%s"}, []string{"--not"}
	for _, branch := range branches {
		args, others = append(args, "refs/heads/"+branch), append(others, "--exclude="+branch)
	}
	return r.git(ctx, r.Root, "\n", slices.Concat(args, others, []string{"--branches", "--tags", "--remotes", "--"})...)
}
