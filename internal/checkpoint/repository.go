package checkpoint

import (
	"context"
	"encoding/hex"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tyba/internal/git"
	"tyba/internal/project"
	"tyba/internal/stamp"
)

// A repository is what a scan needs to know of one work tree. It has no GitDir if it is a plain directory.
type repository struct {
	project.Project
	git git.Program
	// index is the stamp that git's index had when tracked was read from it.
	index stamp.Stamp
	// tracked has every directory that holds a tracked file, with its own files in the order of their names.
	tracked map[string][]trackedFile
	// converted has the paths of those whose blobs have other bytes than they do. It is nil
	// until they have been looked for, and earlier is then the last reading for which they were.
	converted map[string]bool
	earlier   *repository
}

type trackedFile struct {
	name  string
	stamp stamp.Stamp
	// blob is what git made of the file when it had that stamp, or empty if that cannot be relied on.
	blob Blob
}

// repositories keeps each one until its index changes.
type repositories struct {
	git git.Program
	// store stands in for the git directory of a plain one.
	store *Store

	mu     sync.Mutex
	byRoot map[string]*repository
}

// at returns the repository whose top is dir, and its refs. If there is none, that is the outer one, or else a plain directory.
func (all *repositories) at(ctx context.Context, dir string, outer *repository) (*repository, Refs, error) {
	found := project.Around(filepath.FromSlash(dir))
	if filepath.ToSlash(found.Root) == dir && found.GitDir != "" && isGitDir(found.GitDir) && isGitDir(found.CommonDir) {
		var repo *repository
		refs, err := ReadRefs(ctx, all.git.In(found.GitDir, found.Root), found.Root)
		if err == nil {
			repo, err = all.load(ctx, found)
		}
		// One that git cannot read is no reason to leave the files unsaved.
		if git.ExitCode(err) <= 0 {
			return repo, refs, err
		}
	}
	if outer != nil {
		return outer, Refs{}, nil
	}
	return &repository{Project: project.Project{Root: dir}, git: all.store.git.In(all.store.dir, dir)}, Refs{}, all.store.initialize(ctx)
}

func hasGit(dir string) bool {
	_, err := os.Lstat(join(dir, ".git"))
	return err == nil
}

// isGitDir reports whether a directory has the least that git needs, for a repository or for a linked worktree.
func isGitDir(dir string) bool {
	has := func(name string) bool {
		_, err := os.Lstat(join(dir, name))
		return err == nil
	}
	return has("HEAD") && (has("commondir") || has("objects") && has("refs"))
}

func (all *repositories) load(ctx context.Context, found project.Project) (*repository, error) {
	repo := &repository{git: all.git.In(found.GitDir, found.Root), Project: project.Project{
		Root: filepath.ToSlash(found.Root), GitDir: filepath.ToSlash(found.GitDir), CommonDir: filepath.ToSlash(found.CommonDir),
	}}
	if info, err := os.Stat(filepath.Join(found.GitDir, "index")); err == nil {
		repo.index = stamp.Of(info)
	}
	all.mu.Lock()
	old := all.byRoot[repo.Root]
	all.mu.Unlock()
	if old != nil && old.Project == repo.Project && old.index == repo.index {
		return old, nil
	}
	if err := repo.readIndex(ctx); err != nil {
		return nil, err
	}
	if old != nil && old.converted != nil {
		repo.earlier = old
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	all.byRoot[repo.Root] = repo
	return repo, nil
}

func (r *repository) readIndex(ctx context.Context) error {
	entries, err := r.git.Index(ctx, r.Project)
	r.tracked = map[string][]trackedFile{}
	var relDir, dir string
	for _, e := range entries {
		parent, name := path.Split(e.Path)
		if dir == "" || parent != relDir {
			relDir, dir = parent, path.Join(r.Root, parent)
			r.track(dir)
		}
		file := trackedFile{name: name, stamp: e.Stamp}
		// A file that changed in the tick in which git looked may have kept its stamp.
		if e.Stamp.Modified > 0 && e.Stamp.Modified < r.index.Modified && !e.Type.IsDir() {
			file.blob = Blob(hex.EncodeToString([]byte(e.Object)))
		}
		r.tracked[dir] = append(r.tracked[dir], file)
	}
	return err
}

func (r *repository) track(dir string) {
	for ; dir != r.Root && dir != path.Dir(dir); dir = path.Dir(dir) {
		if _, known := r.tracked[dir]; known {
			return
		}
		r.tracked[dir] = nil
	}
}

func (r *repository) find(dir, name string) *trackedFile {
	files := r.tracked[dir]
	at, found := slices.BinarySearchFunc(files, name, func(f trackedFile, name string) int { return strings.Compare(f.name, name) })
	if !found {
		return nil
	}
	return &files[at]
}

// lend reports whether an entry of dir is tracked, and gives it its blob if the repository has that.
func (r *repository) lend(dir string, e *entry) (isTracked bool) {
	file := r.find(dir, e.Name)
	if e.Kind == Directory {
		_, holdsTracked := r.tracked[join(dir, e.Name)]
		return holdsTracked || file != nil
	}
	if file != nil && file.blob != "" && file.stamp == e.stamp() {
		e.Blob, e.Borrowed = file.blob, true
	}
	return file != nil
}
