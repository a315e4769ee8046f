package store

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

func identifyHost() host {
	read := func(path string) string {
		data, _ := os.ReadFile(path)
		return strings.TrimSpace(string(data))
	}
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return host{Machine: read("/etc/machine-id"), Boot: read("/proc/sys/kernel/random/boot_id"), Namespace: namespace}
}

// onNetwork reports whether another kernel may have the directory too. FUSE stands for sshfs and virtiofs as well.
func onNetwork(dir string) bool {
	const beegfs, gfs2, gpfs, lustre, parallels, vboxsf = 0x19830326, 0x01161970, 0x47504653, 0x0bd00bd0, 0x7c7c6673, 0x786f4256
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil {
		return false
	}
	switch uint32(stat.Type) {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.V9FS_MAGIC,
		unix.FUSE_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC, unix.OCFS2_SUPER_MAGIC,
		beegfs, gfs2, gpfs, lustre, parallels, vboxsf:
		return true
	}
	return false
}
