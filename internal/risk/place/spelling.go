package place

import (
	"os"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"tyba/internal/paths"
	"tyba/internal/risk/hole"
)

// On macOS and Windows a file has many paths besides those through links. Resolving
// picks the one that the disk has stored, so that places can be compared as text.

// IgnoresCase reports whether names, those of programs too, usually match in any case on this system.
func (m *Map) IgnoresCase() bool { return m.system == "darwin" || m.system == "windows" }

// Fold returns the text that all spellings of a name share where case is ignored.
// Whatever protects a place compares folded paths on every system, since Linux mounts such disks too.
func Fold(p string) string {
	if !strings.ContainsFunc(p, func(r rune) bool { return r > unicode.MaxASCII }) {
		return strings.ToLower(p)
	}
	return norm.NFC.String(cases.Fold().String(p))
}

func foldAll(paths []string) []string {
	for i, p := range paths {
		paths[i] = Fold(p)
	}
	return paths
}

// dataVolume is where macOS mounts the disk that also appears as /Users, /private and others.
const dataVolume = "/System/Volumes/Data"

// child returns the path of an entry in a resolved directory, which is "" or a volume's name at the top.
func (v *View) child(dir, name string) string {
	p := dir + "/" + name
	if !v.IgnoresCase() || paths.Under(v.Dir, p) || paths.Under(v.Home, p) {
		return p
	}
	// Below these, macOS finds a file by its inode or by the rest of the path.
	if v.system == "darwin" && dir == "" && slices.Contains([]string{".vol", ".file", ".nofollow", ".resolve"}, Fold(name)) {
		return hole.Any
	}
	info, err := os.Lstat(v.Locate(p))
	if err != nil {
		if planned, ok := v.plannedAs[Fold(p)]; ok {
			return planned
		}
		return p
	}
	p = dir + "/" + v.storedName(dir, name, info)
	if usual, aliased := strings.CutPrefix(p, dataVolume+"/"); aliased && v.is("/"+usual, info) {
		return "/" + usual
	}
	return p
}

// storedName returns the name under which a directory lists a file.
func (v *View) storedName(dir, name string, file os.FileInfo) string {
	listing := v.listing(dir)
	if _, exact := slices.BinarySearch(listing, name); exact {
		return name
	}
	folded := Fold(name)
	at := slices.IndexFunc(listing, func(listed string) bool { return Fold(listed) == folded })
	if at < 0 { // a short name such as PROGRA~1
		at = slices.IndexFunc(listing, func(listed string) bool { return v.is(dir+"/"+listed, file) })
	}
	if at < 0 {
		return name
	}
	return hole.Foreign(listing[at])
}

func (v *View) listing(dir string) []string {
	names, seen := v.listings[dir]
	if !seen {
		entries, _ := os.ReadDir(v.Locate(dir + "/")) // without them, names stay as they were given
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		v.listings[dir] = names
	}
	return names
}

func (v *View) is(p string, file os.FileInfo) bool {
	info, err := os.Lstat(v.Locate(p))
	return err == nil && os.SameFile(info, file)
}
