package store

import (
	"path/filepath"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

// identifyHost lets the machine stand for its boot, since a process's start is a date here and tells boots apart.
func identifyHost() host {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `SOFTWARE\Microsoft\Cryptography`, registry.QUERY_VALUE)
	if err != nil {
		return host{}
	}
	defer key.Close()
	id, _, _ := key.GetStringValue("MachineGuid")
	return host{Machine: id, Boot: id}
}

// onNetwork reports whether another kernel may have the directory too.
func onNetwork(dir string) bool {
	root, err := windows.UTF16PtrFromString(filepath.VolumeName(dir) + `\`)
	return err == nil && windows.GetDriveType(root) == windows.DRIVE_REMOTE
}
