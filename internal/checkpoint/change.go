// Package checkpoint saves a project's files before a call, and works out afterwards what the call changed.
//
// A [Recorder] scans the project into a snapshot. Files that git's index vouches for are borrowed from their repository,
// so only the others are read. Their contents go into a [Store], a bare git repository in tyba's state directory, and so
// does each [Change], as a commit. Nothing here writes to the project or its repositories.
package checkpoint

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"hash"
	"io/fs"
	"slices"
	"time"

	"tyba/internal/lang"
	"tyba/internal/paths"
)

// A Blob is git's name for some content, in hexadecimal.
type Blob string

// BlobOf returns the name of content.
func BlobOf(content []byte) Blob {
	sum := NewHash(int64(len(content)))
	sum.Write(content)
	return Sum(sum)
}

// NewHash returns the hash whose sum names the content, of that size, that is written to it.
func NewHash(size int64) hash.Hash {
	sum := sha1.New()
	fmt.Fprintf(sum, "blob %d\x00", size)
	return sum
}

// Sum returns the name of what has been written to a hash from [NewHash].
func Sum(hash hash.Hash) Blob { return Blob(hex.EncodeToString(hash.Sum(nil))) }

// A Kind is what is at a path. Its values are stored, as are those of [Omission].
type Kind uint8

// The kinds. Pipes, sockets and devices count as absent.
const (
	Absent Kind = iota
	Regular
	Link
	Directory
)

// An Omission is why something is not saved. The zero value is none.
type Omission uint8

// The omissions.
const (
	Ignored Omission = iota + 1
	TooLarge
	OverLimit
	Unreadable
	Outside
	GitData
	Gone
)

// Phrase explains the omission to a person.
func (o Omission) Phrase() lang.Phrase {
	switch o {
	case Ignored:
		return lang.Say("ignored by git, and not named by the call")
	case TooLarge:
		return lang.Say("larger than checkpoints.max_file_mb")
	case OverLimit:
		return lang.Say("beyond a quarter of checkpoints.max_total_mb")
	case Unreadable:
		return lang.Say("unreadable")
	case Outside:
		return lang.Say("outside the project")
	case GitData:
		return lang.Say("a repository's own data")
	default:
		return lang.Say("kept only by a repository that no longer has it")
	}
}

// A File is what a path holds at one moment. The zero value is nothing.
type File struct {
	// Size and Modified, in nanoseconds since 1970, are all that is known of the content of an omitted file.
	Size, Modified int64
	// Blob has the bytes of a regular file, or the target of a link.
	Blob    Blob
	Perm    fs.FileMode
	Kind    Kind
	Omitted Omission
}

// permBits are the parts of a mode that chmod sets.
const permBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// Describe returns a file without its blob.
func Describe(info fs.FileInfo) File {
	file := File{Perm: info.Mode() & permBits, Size: info.Size(), Modified: info.ModTime().UnixNano()}
	switch {
	case info.IsDir():
		return File{Kind: Directory, Perm: file.Perm}
	case info.Mode().IsRegular():
		file.Kind = Regular
	case info.Mode()&fs.ModeSymlink != 0:
		file.Kind, file.Perm = Link, 0
	default:
		return File{}
	}
	return file
}

// HasContent reports whether the file is of a kind that has a blob when it is saved.
func (f File) HasContent() bool { return f.Kind == Regular || f.Kind == Link }

// Saved reports whether the file has a blob.
func (f File) Saved() bool { return f.HasContent() && f.Omitted == 0 }

// Same reports whether nothing tells two files apart.
func (f File) Same(other File) bool {
	switch {
	case f.Kind != other.Kind || f.Perm != other.Perm:
		return false
	case f.Saved() && other.Saved():
		return f.Blob == other.Blob
	}
	return f.Size == other.Size && f.Modified == other.Modified
}

// A Change is what happened to the project while one call ran. It is stored with gob, so fields may only be added.
type Change struct {
	// Call is the id of the call's decision in the history.
	Call       int64
	Start, End time.Time
	// Roots are the project's directories. All paths are absolute and use slashes.
	Roots []string
	// Whole is set if they were scanned, and not only the files that the call named.
	Whole bool

	// Files are in the order of their paths.
	Files []FileChange
	// Refs are the branches, tags and stashes that were deleted or rewound.
	Refs []RefChange
	// HeadMoved is set if a commit was made or another checked out, which loses nothing and is not taken back.
	HeadMoved bool
	// GitDirs are those that were deleted or broken.
	GitDirs []LostGitDir
	// Sources are the object directories that have the blobs which the store does not.
	Sources []string
}

// A FileChange is one path's part of a change.
type FileChange struct {
	Path          string
	Before, After File
	// Named is set if the call spelled out the path or a directory above it, so that it is surely the call's own work.
	Named bool
	// Late is set if it was not so when the call reported its end, or that never came. It may then be anybody's work.
	Late bool
}

// A RefChange is a ref that went from one object to another. An empty one means that there was no such ref.
type RefChange struct {
	// Root is a work tree of the repository.
	Root string
	// Name is a full one, "HEAD" for a detached one, or [Stash] for any entry of the stash, which Message describes.
	Name, Message string
	Before, After string
	// Pack has the objects that only Before leads to. It is empty if there are none, or too many.
	Pack Blob
}

// Stash is the name of the ref whose log is the stash.
const Stash = "refs/stash"

// A LostGitDir is a git directory that is gone.
type LostGitDir struct {
	Path string
	// Copy is the directory in the store that has what it held, or "" if there is none.
	Copy string
}

// IsEmpty reports whether there is nothing to take back.
func (c *Change) IsEmpty() bool { return len(c.Files)+len(c.Refs)+len(c.GitDirs) == 0 }

// RootOf returns the outermost of the roots that holds a path, or "".
func RootOf(roots []string, path string) (found string) {
	for _, root := range roots {
		if paths.Under(path, root) && (found == "" || len(root) < len(found)) {
			found = root
		}
	}
	return found
}

// Shown returns the paths that a person would call changed: the files, and the directories that have none of those in them.
func Shown[T any](items []T, describe func(T) (path string, isDir bool)) []T {
	parents := map[string]bool{}
	for _, item := range items {
		path, _ := describe(item)
		parents[parentOf(path)] = true
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		path, isDir := describe(item)
		return isDir && parents[path]
	})
}

// OnlyDirectory reports whether there is no file on either side.
func (f FileChange) OnlyDirectory() bool { return !f.Before.HasContent() && !f.After.HasContent() }
