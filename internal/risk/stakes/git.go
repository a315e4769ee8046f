package stakes

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"tyba/internal/git"
	"tyba/internal/project"
	"tyba/internal/risk/effect"
	"tyba/internal/stamp"
)

// A repository is asked only through plumbing that reads no file of the work
// tree. Commands such as status would run the filters that its config names.
type repository struct {
	project.Project
	program git.Program
	// index has the entries by their files' full paths, and written is when git last saved it.
	index   map[string]project.IndexEntry
	written time.Time
}

// has reports whether the index holds a file as it is now.
func (r *repository) has(ctx context.Context, file string) bool {
	if r.index == nil {
		r.index = map[string]project.IndexEntry{}
		if info, err := os.Stat(filepath.Join(r.GitDir, "index")); err == nil {
			r.written = info.ModTime()
		}
		entries, _ := r.program.Index(ctx, r.Project) // without them, nothing counts as safe
		for _, e := range entries {
			r.index[filepath.Join(r.Root, e.Path)] = e
		}
	}
	entry, tracked := r.index[filepath.FromSlash(file)]
	if !tracked || ctx.Err() != nil {
		return false
	}
	info, err := os.Lstat(file)
	switch {
	case err != nil:
		return false
	case entry.Type.IsDir(), stamp.Of(info) == entry.Stamp && info.ModTime().Before(r.written):
		return true
	}
	return holds(ctx, file, info, entry.Object)
}

// holds reports whether a file's content, or a link's target, is that of the blob.
func holds(ctx context.Context, file string, info os.FileInfo, blob string) bool {
	hash := sha1.New()
	if len(blob) == sha256.Size {
		hash = sha256.New()
	}
	if target, err := os.Readlink(file); err == nil {
		fmt.Fprintf(hash, "blob %d\x00%s", len(target), target)
		return string(hash.Sum(nil)) == blob
	}
	if !info.Mode().IsRegular() {
		return false
	}
	content, err := os.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer content.Close()
	// Closing ends the reading of a huge file.
	defer context.AfterFunc(ctx, func() { _ = content.Close() })()
	fmt.Fprintf(hash, "blob %d\x00", info.Size())
	_, err = io.Copy(hash, content)
	return err == nil && string(hash.Sum(nil)) == blob
}

// changed returns the tracked files in which the index differs from HEAD, and those in which the work tree differs from the index.
func (r *repository) changed(ctx context.Context, dir string, pathspecs []string) (staged, edited []string, err error) {
	if len(pathspecs) == 0 {
		dir = r.Root
	}
	list := func(args ...string) ([]string, error) {
		names, err := r.program.Records(ctx, dir, "\x00", slices.Concat(args, []string{"--"}, pathspecs)...)
		return slices.Compact(names), err // a conflict lists its file once for each side
	}
	// This fails before the first commit.
	staged, _ = list("diff-index", "-z", "--cached", "--name-only", "--diff-filter=u", "--ignore-submodules", "HEAD")
	tracked, err := list("ls-files", "-z", "--full-name")
	return staged, slices.DeleteFunc(tracked, func(name string) bool { return r.has(ctx, filepath.Join(r.Root, name)) }), err
}

func (r *repository) untracked(ctx context.Context, dir string, pathspecs []string, ignored bool) ([]string, error) {
	args := []string{"ls-files", "-z", "--others"}
	if !ignored {
		args = append(args, "--exclude-standard")
	}
	return r.program.Records(ctx, dir, "\x00", slices.Concat(args, []string{"--"}, pathspecs)...)
}

// stashes returns the message of the one that is named, or else all of them, newest first.
func (r *repository) stashes(ctx context.Context, named []string) []string {
	messages, _ := r.program.Records(ctx, r.Root, "\n", "log", "--walk-reflogs", "--format=%gs", "refs/stash", "--") // fails if there are none
	if len(named) == 0 {
		return messages
	}
	at, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimPrefix(named[0], "stash@{"), "}"), 10, 16)
	if err != nil || int(at) >= len(messages) {
		return nil
	}
	return messages[at : at+1]
}

// orphans returns the subjects of the commits that no branch, tag or remote would have after a loss of branches or a reset.
func (r *repository) orphans(ctx context.Context, loss effect.Effect) []string {
	var tips, others []string
	if loss.Loss == effect.Commits {
		tips, others = []string{"HEAD", "^" + loss.Names[0]}, []string{"--exclude=" + cmp.Or(r.Branch(), "HEAD")}
	} else {
		for _, branch := range loss.Names {
			tips, others = append(tips, "refs/heads/"+branch), append(others, "--exclude="+branch)
		}
	}
	return r.subjects(ctx, slices.Concat(tips, []string{"--not"}, others, []string{"--branches", "--tags", "--remotes"})...)
}

// subjects returns those of the commits that revisions select, or none if one of those does not exist.
func (r *repository) subjects(ctx context.Context, revisions ...string) []string {
	args := slices.Concat([]string{"rev-list", "--no-commit-header", "--format=%s"}, revisions, []string{"--"})
	subjects, _ := r.program.Records(ctx, r.Root, "\n", args...)
	return subjects
}
