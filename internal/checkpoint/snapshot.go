package checkpoint

import (
	"maps"
	"path"
	"slices"
	"sort"
	"strings"

	"tyba/internal/sensitive"
	"tyba/internal/stamp"
)

// An entry is a name in a directory. Its fields are exported for the journal.
type entry struct {
	Name string
	File
	// Changed completes the file's stamp.
	Changed int64
	// Unsettled is set if the file was read so soon after a change that its stamp could hide another.
	Unsettled bool
	// Borrowed is set if the blob is the repository's, and not the store's.
	Borrowed bool
}

func (e entry) stamp() stamp.Stamp {
	return stamp.Stamp{Modified: e.Modified, Changed: e.Changed, Size: e.Size}
}

func (e entry) isProduct() bool { return sensitive.IsDisposable(e.Name, e.Kind == Directory) }

// A listing is a directory's entries in the order of their names.
type listing []entry

// at returns the entry of a name, or nil.
func (l listing) at(name string) *entry {
	i, found := sort.Find(len(l), func(i int) int { return strings.Compare(name, l[i].Name) })
	if !found {
		return nil
	}
	return &l[i]
}

func (l listing) find(name string) (e entry, found bool) {
	if at := l.at(name); at != nil {
		return *at, true
	}
	return e, false
}

func (l listing) equal(other listing) bool {
	return len(l) == len(other) && (len(l) == 0 || &l[0] == &other[0] || slices.Equal(l, other))
}

// top is the made-up directory whose entries are the roots, named by their paths.
const top = ""

func join(dir, name string) string {
	if dir == top {
		return name
	}
	return dir + "/" + name
}

// A snapshot is the project at one moment. Snapshots share their listings, which never change.
type snapshot struct {
	// Dirs lacks the directories that are omitted or could not be read.
	Dirs  map[string]listing
	Repos []repositoryState
}

// share takes over the listings that another snapshot has too, so that keeping both costs little.
func (s *snapshot) share(other *snapshot) {
	for dir, entries := range s.Dirs {
		if same := other.Dirs[dir]; entries.equal(same) {
			s.Dirs[dir] = same
		}
	}
}

func (s *snapshot) file(p string) File {
	e, found := s.Dirs[top].find(p)
	if !found {
		e, _ = s.Dirs[path.Dir(p)].find(path.Base(p))
	}
	return e.File
}

func (s *snapshot) repository(root string) (repo repositoryState, found bool) {
	at := slices.IndexFunc(s.Repos, func(repo repositoryState) bool { return repo.Root == root })
	if at < 0 {
		return repo, false
	}
	return s.Repos[at], true
}

// ownBlobs returns those that are not borrowed.
func (s *snapshot) ownBlobs() (blobs []Blob) {
	for _, entries := range s.Dirs {
		for _, e := range entries {
			if e.Saved() && !e.Borrowed {
				blobs = append(blobs, e.Blob)
			}
		}
	}
	return blobs
}

// A Gap is something that a checkpoint does not save.
type Gap struct {
	Path string
	Why  Omission
}

// Stakes are what a checkpoint is meant to save.
type Stakes struct {
	Paths []string
	// Anywhere adds every file that git does not ignore.
	Anywhere bool
}

// gaps returns what is not saved of the stakes.
func (s *snapshot) gaps(stakes Stakes) (gaps []Gap) {
	found := map[string]Omission{}
	for _, p := range stakes.Paths {
		if where, why := s.omission(p); why != 0 {
			found[where] = why
		}
	}
	if stakes.Anywhere {
		maps.Copy(found, s.omittedAnywhere())
	}
	for _, where := range slices.Sorted(maps.Keys(found)) {
		gaps = append(gaps, Gap{where, found[where]})
	}
	return gaps
}

// omittedAnywhere returns the files that are not saved although git does not ignore them.
func (s *snapshot) omittedAnywhere() map[string]Omission {
	omitted := map[string]Omission{}
	for dir, entries := range s.Dirs {
		for _, e := range entries {
			if e.Omitted != 0 && e.Omitted != Ignored {
				omitted[join(dir, e.Name)] = e.Omitted
			}
		}
	}
	return omitted
}

// omission returns why the file at a path is not saved, if it is not, and which path that is about.
func (s *snapshot) omission(p string) (where string, why Omission) {
	for where = p; ; where = path.Dir(where) {
		if root, isRoot := s.Dirs[top].find(where); isRoot {
			return where, root.Omitted
		}
		if where == path.Dir(where) {
			return p, Outside
		}
		name := path.Base(where)
		inside, known := s.Dirs[path.Dir(where)]
		e, found := inside.find(name)
		_, entered := s.Dirs[where]
		switch {
		case !known:
		case !found && name == ".git":
			return where, GitData
		case e.Omitted == 0 && e.Kind == Directory && !entered:
			return where, Unreadable
		case e.Omitted == Ignored && path.Base(p) == ".git":
			return p, GitData
		case e.Omitted == Ignored && e.isProduct():
			return where, Product
		default:
			return where, e.Omitted
		}
	}
}
