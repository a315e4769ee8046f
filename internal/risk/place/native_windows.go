package place

import (
	"path/filepath"
	"strings"

	"tyba/internal/risk/hole"
)

// programSuffixes are what a shell may add to a program's name.
var programSuffixes = [...]string{".exe", ".com", ".cmd", ".bat", ".ps1", ""}

func variableName(name string) string { return strings.ToUpper(name) }

// Resolve follows "..", "." and links, also where the end of the path does not exist.
// Windows takes ".." out before it follows links and Git Bash afterwards, so where that matters the path is unknown.
func (v *View) Resolve(p string) string {
	resolved := v.follow(p)
	if strings.Contains(p, "..") && resolved != v.follow(Clean(p)) {
		return hole.Any
	}
	return resolved
}

// native spells an absolute path of Windows or Git Bash as C:/dir/file or //server/share/file.
func (m *Map) native(p string) string {
	volume, rest := splitVolume(m.withVolume(filepath.ToSlash(p)))
	if strings.HasPrefix(volume, "//?") || strings.HasPrefix(volume, "//.") || strings.HasPrefix(volume, "/??") {
		return hole.Any // a device, or a disk by another name than its letter
	}
	names := strings.Split(rest, "/")
	for i, name := range names {
		if strings.Trim(name, ".") == "" {
			continue
		}
		// A stream such as ::$DATA is part of its file, and dots and spaces at the end are ignored.
		file, _, _ := strings.Cut(name, ":")
		names[i] = strings.TrimRight(file, ". ")
		if names[i] == "" && !strings.HasPrefix(name, ":") || isDrive(name) {
			return hole.Any // ".. " and C:file have no certain meaning
		}
	}
	return strings.ToUpper(volume) + strings.Join(names, "/")
}

func isDrive(p string) bool {
	return len(p) >= 2 && p[1] == ':' && 'a' <= p[0]|' ' && p[0]|' ' <= 'z'
}

func (m *Map) withVolume(p string) string {
	for _, prefix := range []string{"//?/", "//./", "/??/"} {
		switch rest, found := strings.CutPrefix(p, prefix); {
		case found && isDrive(rest):
			return rest
		case found && strings.HasPrefix(strings.ToUpper(rest), "UNC/"):
			return "/" + rest[len("UNC"):]
		}
	}
	if !strings.HasPrefix(p, "/") || filepath.VolumeName(p) != "" {
		return p
	}
	top, rest, _ := strings.Cut(p[1:], "/")
	if top == "cygdrive" {
		top, rest, _ = strings.Cut(rest, "/")
	}
	switch temp := filepath.ToSlash(m.env["TEMP"]); {
	case len(top) == 1 && isDrive(top+":"):
		return top + ":/" + rest
	case top == "tmp" && isDrive(temp):
		return temp + "/" + rest
	case top == "dev", top == "proc":
		return p // Git Bash's own
	}
	return m.volume + p
}

// onOtherMachine reports whether a resolved path is on a share other than the project's.
// Merely looking there would send the user's credentials to a server that the agent chose.
func (m *Map) onOtherMachine(p string) bool {
	volume, _ := splitVolume(filepath.ToSlash(p))
	return strings.HasPrefix(volume, "//") && !strings.EqualFold(volume, m.volume)
}
