// Package stamp tells from a file's metadata whether it has changed, as git does.
package stamp

import (
	"io/fs"
	"runtime"
	"time"
)

// A Stamp changes whenever its file does, unless that is within one tick of the file system's clock.
type Stamp struct {
	// Modified and Changed are the times of the content and of the inode, in nanoseconds since 1970.
	Modified, Changed int64
	Size              int64
}

// Of returns the stamp of a file.
func Of(info fs.FileInfo) Stamp {
	return Stamp{Modified: info.ModTime().UnixNano(), Changed: changed(info), Size: info.Size()}
}

// Portable returns a stamp that git has taken, without what [Of] does not have on this system.
func (s Stamp) Portable() Stamp {
	if runtime.GOOS == "windows" {
		s.Changed = 0
	}
	return s
}

// SettledAt reports whether any change after that moment would give the file another stamp.
func (s Stamp) SettledAt(moment time.Time) bool {
	latest, tick := max(s.Modified, s.Changed), 20*time.Millisecond
	if latest%1e9 == 0 {
		tick = 2 * time.Second // FAT, HFS+ and some shares
	}
	return latest < moment.Add(-tick).UnixNano()
}
