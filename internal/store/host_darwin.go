package store

import "golang.org/x/sys/unix"

func identifyHost() host {
	boot, _ := unix.Sysctl("kern.bootsessionuuid")
	return host{Boot: boot}
}

// onNetwork reports whether another kernel may have the directory too.
func onNetwork(dir string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(dir, &stat) == nil && stat.Flags&unix.MNT_LOCAL == 0
}
