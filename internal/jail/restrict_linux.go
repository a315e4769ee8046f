package jail

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ClosesAbstractSockets reports whether a jail is kept from the abstract sockets outside it.
// They come with the network and have no file to hide. Landlock can do so from Linux 6.12.
func ClosesAbstractSockets() bool {
	const firstWithScopes = 6
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return errno == 0 && version >= firstWithScopes
}

func closeAbstractSockets() error {
	if !ClosesAbstractSockets() {
		return nil
	}
	rules := unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&rules)), unsafe.Sizeof(rules), 0)
	if errno == 0 {
		_, _, errno = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0)
	}
	if errno != 0 {
		return os.NewSyscallError("landlock", errno)
	}
	return nil
}

// An abi is one way to call the kernel, of which a machine may have several.
type abi struct {
	arch   uint32
	ioctls []uint32
	// keyrings are add_key, request_key and keyctl.
	keyrings []uint32
}

func abis() []abi {
	const x32 = 1 << 30
	return []abi{
		{unix.AUDIT_ARCH_X86_64, []uint32{16, x32 | 514}, []uint32{248, 249, 250, x32 | 248, x32 | 249, x32 | 250}},
		{unix.AUDIT_ARCH_I386, []uint32{54}, []uint32{286, 287, 288}},
		{unix.AUDIT_ARCH_AARCH64, []uint32{29}, []uint32{217, 218, 219}},
		{unix.AUDIT_ARCH_ARM, []uint32{54}, []uint32{309, 310, 311}},
		{unix.AUDIT_ARCH_RISCV64, []uint32{29}, []uint32{217, 218, 219}},
	}
}

// Offsets in struct seccomp_data. The kernel reads only the low half of an ioctl's request.
const (
	dataNumber  = 0
	dataArch    = 4
	dataRequest = 24
)

type filter []unix.SockFilter

func (f filter) load(offset uint32) filter {
	return append(f, unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset})
}

func (f filter) answer(action uint32) filter {
	return append(f, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action})
}

// when runs then, which must answer, if what was loaded is value.
func (f filter) when(value uint32, then filter) filter {
	return append(append(f, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: uint8(len(then))}), then...)
}

// filterSystemCalls forbids typing into a terminal, and the kernel's keyrings, which no namespace hides.
func filterSystemCalls() error {
	refuse := filter{}.answer(unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM))
	ioctl := filter{}.load(dataRequest).when(unix.TIOCSTI, refuse).when(unix.TIOCLINUX, refuse).answer(unix.SECCOMP_RET_ALLOW)
	all := filter{}.load(dataArch)
	for _, a := range abis() {
		calls := filter{}.load(dataNumber)
		for _, number := range a.ioctls {
			calls = calls.when(number, ioctl)
		}
		for _, number := range a.keyrings {
			calls = calls.when(number, refuse)
		}
		all = all.when(a.arch, calls.answer(unix.SECCOMP_RET_ALLOW))
	}
	all = all.answer(unix.SECCOMP_RET_KILL_PROCESS)
	program := unix.SockFprog{Len: uint16(len(all)), Filter: &all[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	return nil
}
