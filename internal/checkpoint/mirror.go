package checkpoint

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"tyba/internal/paths"
	"tyba/internal/stamp"
)

// A mirror is a second name for a git directory, so that a call which deletes or prunes it takes nothing with it.
// Objects never change, so they are hard links, which cost no space. The other files are copies.
type mirror struct {
	from, to string
	// maxCopied is how many bytes may be copied, as objects are that cannot be linked to another disk.
	maxCopied int64

	mu sync.Mutex
	// seen has the stamp of each copy, and of each directory of objects that is complete.
	seen map[string]stamp.Stamp
	// keepsObjects is set while an open checkpoint may have borrowed one that the original has dropped.
	keepsObjects bool
	copied       int64
}

var errNoRoomForMirror = errors.New("the git directory is too large to copy")

func newMirror(gitDir, to string, maxCopied int64) *mirror {
	return &mirror{from: gitDir, to: to, maxCopied: maxCopied, seen: map[string]stamp.Stamp{}}
}

// refresh brings the mirror up to date, and reports whether it is complete. It waits for
// another refresh, unless there are so many loose objects that the first one takes seconds.
func (m *mirror) refresh(ctx context.Context, background *sync.WaitGroup, keepObjects bool) (complete bool) {
	// Git estimates them from one directory of the 256, and packs them at 6,700.
	const manyLoose = 10_000 / 256
	sample, _ := os.ReadDir(filepath.Join(m.from, "objects", "17")) // absent when there are few
	switch {
	case len(sample) <= manyLoose:
		m.mu.Lock()
	case !m.mu.TryLock():
		return false
	case len(m.seen) == 0:
		background.Go(func() {
			defer m.mu.Unlock()
			_ = m.update(ctx, ".") // the next refresh meets the same error
		})
		return false
	}
	defer m.mu.Unlock()
	m.keepsObjects = keepObjects
	return m.copied <= m.maxCopied && m.update(ctx, ".") == nil
}

func holdsObjects(dir string) bool {
	return strings.Contains("/"+dir+"/", "/objects/") && !strings.Contains("/"+dir, "/refs/") && path.Base(dir) != "info"
}

func (m *mirror) update(ctx context.Context, dir string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	start := time.Now()
	info, err := os.Lstat(filepath.Join(m.from, dir))
	if err != nil || m.seen[dir] == stamp.Of(info) {
		return err
	}
	entries, err := os.ReadDir(filepath.Join(m.from, dir))
	if err != nil {
		return err
	}
	if err := m.prepare(dir, entries); err != nil {
		return err
	}
	onlyObjects := holdsObjects(dir)
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		switch {
		case e.IsDir():
			onlyObjects = false
			err = m.update(ctx, name)
		case strings.HasSuffix(name, ".lock"):
		case holdsObjects(dir):
			err = m.link(name, e)
		default:
			err = m.copy(name, e)
		}
		// Git may have removed it just now.
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if onlyObjects && !m.keepsObjects && stamp.Of(info).SettledAt(start) {
		m.seen[dir] = stamp.Of(info)
	}
	return nil
}

// prepare makes a directory, and removes what the original no longer has.
func (m *mirror) prepare(dir string, entries []fs.DirEntry) error {
	if err := os.MkdirAll(filepath.Join(m.to, dir), 0o755); err != nil || m.keepsObjects && holdsObjects(dir) {
		return err
	}
	kept := map[string]fs.FileMode{}
	for _, e := range entries {
		kept[e.Name()] = e.Type()
	}
	mirrored, err := os.ReadDir(filepath.Join(m.to, dir))
	for _, e := range mirrored {
		if kind, ok := kept[e.Name()]; !ok || kind != e.Type() {
			err = errors.Join(err, os.RemoveAll(filepath.Join(m.to, dir, e.Name())))
			m.forget(path.Join(dir, e.Name()), e.IsDir())
		}
	}
	return err
}

func (m *mirror) forget(name string, isDir bool) {
	delete(m.seen, name)
	if isDir {
		maps.DeleteFunc(m.seen, func(seen string, _ stamp.Stamp) bool { return paths.Under(seen, name) })
	}
}

func (m *mirror) link(name string, e fs.DirEntry) error {
	to := filepath.Join(m.to, name)
	if os.Link(filepath.Join(m.from, name), to) == nil {
		return nil
	}
	if _, err := os.Lstat(to); err == nil {
		return nil
	}
	return m.copy(name, e)
}

func (m *mirror) copy(name string, e fs.DirEntry) error {
	start := time.Now()
	info, err := e.Info()
	if err != nil || m.seen[name] == stamp.Of(info) {
		return err
	}
	if m.copied += info.Size() - m.seen[name].Size; m.copied > m.maxCopied {
		return errNoRoomForMirror
	}
	from, err := os.OpenRoot(m.from)
	if err != nil {
		return err
	}
	defer from.Close()
	m.seen[name] = stamp.Stamp{Size: info.Size()}
	err = copyFile(from, name, filepath.Join(m.to, name))
	if err == nil && stamp.Of(info).SettledAt(start) {
		m.seen[name] = stamp.Of(info)
	}
	return err
}

// copyFile replaces the file at a path with a copy of a regular file or a link. Other kinds are passed over.
func copyFile(from *os.Root, name, to string) error {
	info, err := from.Lstat(name)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(to); err != nil {
		return err
	}
	switch Describe(info).Kind {
	case Link:
		target, err := from.Readlink(name)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case Regular:
		source, err := openRegular(from, name)
		if err != nil {
			return err
		}
		defer source.Close()
		target, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, info.Mode().Perm())
		if err != nil {
			return err
		}
		_, err = io.Copy(target, source)
		return errors.Join(err, target.Close())
	default:
		return nil
	}
}

// copyGitDir makes a copy of a git directory that shares its objects.
func copyGitDir(ctx context.Context, from, to string) error {
	return newMirror(from, to, math.MaxInt64).update(ctx, ".")
}

// mirror reports whether a repository's mirror is complete. One outside the project has none.
func (r *Recorder) mirror(roots []string, repo *repository) bool {
	if repo.GitDir == "" || RootOf(roots, repo.CommonDir) == "" {
		return false
	}
	if r.mirrors[repo.CommonDir] == nil {
		r.mirrors[repo.CommonDir] = newMirror(repo.CommonDir, r.mirrorPath(repo.CommonDir), r.Limits.mirrorSize())
	}
	return r.mirrors[repo.CommonDir].refresh(r.ctx, &r.background, len(r.open) > 0)
}

func (r *Recorder) mirrorPath(commonDir string) string {
	return r.store.path(workDir, "mirror-"+string(BlobOf([]byte(commonDir))))
}
