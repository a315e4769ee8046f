package checkpoint

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"tyba/internal/git"
	"tyba/internal/paths"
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
}

type trackedFile struct {
	name  string
	stamp stamp.Stamp
	blob  Blob
	// exact is set if the blob has the very bytes that the file had with that stamp.
	exact bool
}

// repositories keeps each one until its index changes.
type repositories struct {
	git git.Program
	// store stands in for the git directory of a plain one.
	store *Store

	mu     sync.Mutex
	byRoot map[string]*repository
}

// at returns the repository whose top is dir. If there is none, that is the outer one, or else a plain directory.
func (all *repositories) at(ctx context.Context, dir string, outer *repository) (*repository, error) {
	found := project.Around(filepath.FromSlash(dir))
	if filepath.ToSlash(found.Root) == dir && found.GitDir != "" && isGitDir(found.GitDir) && isGitDir(found.CommonDir) {
		repo, err := all.load(ctx, found)
		if err == nil || ctx.Err() != nil {
			return repo, err
		}
		// One that git cannot read has nothing to lend.
	}
	if outer != nil {
		return outer, nil
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	err := all.store.initialize(ctx)
	return &repository{Project: project.Project{Root: dir}, git: all.store.git.In(all.store.dir, dir)}, err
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
	if err := repo.readIndex(ctx, old); err != nil {
		return nil, err
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	all.byRoot[repo.Root] = repo
	return repo, nil
}

func (r *repository) readIndex(ctx context.Context, old *repository) error {
	var readers errgroup.Group
	var converted conversions
	readers.Go(func() (err error) {
		converted, err = r.findConversions(ctx)
		return err
	})
	r.tracked = map[string][]trackedFile{}
	written := time.Unix(0, r.index.Modified)
	var relDir, dir string
	readers.Go(func() error {
		return r.git.Index(ctx, r.Root, func(e git.IndexEntry) {
			parent, name := path.Split(e.Path)
			if dir == "" || parent != relDir {
				relDir, dir = parent, path.Join(r.Root, parent)
				r.track(dir)
			}
			blob, isSHA1 := parseBlob(e.Object)
			// A file that changed in the tick in which git looked may have kept its stamp.
			exact := isSHA1 && !e.Submodule && e.Stamp.Modified < written.UnixNano()
			r.tracked[dir] = append(r.tracked[dir], trackedFile{name: strings.Clone(name), stamp: e.Stamp, blob: blob, exact: exact})
		})
	})
	if err := readers.Wait(); err != nil {
		return err
	}
	return r.dropConverted(ctx, converted, old)
}

func (r *repository) track(dir string) {
	for ; dir != r.Root && dir != parentOf(dir); dir = parentOf(dir) {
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
	if file != nil && file.exact && file.stamp == e.stamp() {
		e.Blob, e.Borrowed = file.blob, true
	}
	return file != nil
}

// conversions are the tracked files that git may hold in another form than the work tree does.
type conversions struct {
	// filtered are those that a program or an encoding changes.
	filtered []string
	// text are those whose line ends may be changed, which allText says of every file.
	text    []string
	allText bool
}

func (r *repository) findConversions(ctx context.Context) (c conversions, err error) {
	const filters = "!filter !ident !working-tree-encoding"
	withAny := func(unspecified string) ([]string, error) {
		return r.git.Records(ctx, r.Root, "\x00", "ls-files", "-z", "--", ":(exclude,attr:"+unspecified+")")
	}
	config, err := r.git.Config(ctx, r.Root)
	if err != nil {
		return c, err
	}
	c.allText = !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(config.Get("core.autocrlf")))
	if c.text, err = withAny(filters + " !text !eol !crlf"); err == nil && len(c.text) > 0 {
		c.filtered, err = withAny(filters)
	}
	return c, err
}

// dropConverted keeps the repository from lending converted blobs. Other line ends show in the size.
func (r *repository) dropConverted(ctx context.Context, c conversions, old *repository) error {
	var unsure []*trackedFile
	var names bytes.Buffer
	check := func(dir string, file *trackedFile) {
		if file == nil || !file.exact {
			return
		}
		if old != nil {
			if checked := old.find(dir, file.name); checked != nil && *checked == *file {
				return
			}
		}
		unsure = append(unsure, file)
		fmt.Fprintln(&names, file.blob)
	}
	locate := func(rel string) (string, *trackedFile) {
		dir := parentOf(join(r.Root, rel))
		return dir, r.find(dir, path.Base(rel))
	}
	for _, rel := range c.filtered {
		if _, file := locate(rel); file != nil {
			file.exact = false
		}
	}
	if c.allText {
		for dir, files := range r.tracked {
			for i := range files {
				check(dir, &files[i])
			}
		}
	} else {
		for _, rel := range c.text {
			check(locate(rel))
		}
	}
	if len(unsure) == 0 {
		return nil
	}
	return r.git.Scan(ctx, r.Root, &names, func(sizes *bufio.Reader) error {
		for _, file := range unsure {
			size, err := readSize(sizes)
			if err != nil {
				return err
			}
			file.exact = size == file.stamp.Size
		}
		return nil
	}, "cat-file", "--buffer", "--batch-check")
}

// ignored returns those of the paths that the rules for ignoring match.
func (r *repository) ignored(ctx context.Context, asked []string) (map[string]bool, error) {
	var names bytes.Buffer
	var matches strings.Builder
	for _, p := range asked {
		// The dot keeps a name that starts with a colon from being read as a pathspec's magic.
		names.WriteString("./" + paths.Rel(p, r.Root) + "\x00")
	}
	const noMatch = 1
	err := r.git.With("GIT_FLUSH=0").Pipe(ctx, r.Root, &names, &matches, "check-ignore", "--no-index", "--stdin", "-z")
	if err != nil && git.ExitCode(err) != noMatch {
		return nil, err
	}
	ignored := map[string]bool{}
	for name := range strings.SplitSeq(matches.String(), "\x00") {
		ignored[join(r.Root, strings.TrimPrefix(name, "./"))] = true
	}
	return ignored, nil
}
