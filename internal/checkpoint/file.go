package checkpoint

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"hash"
	"io/fs"

	"tyba/internal/lang"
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
	Product
)

// Phrase explains the omission to a person.
func (o Omission) Phrase() lang.Phrase {
	switch o {
	case Ignored:
		return lang.Say("ignored by git, and not named by the call")
	case Product:
		return lang.Say("a build product")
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
