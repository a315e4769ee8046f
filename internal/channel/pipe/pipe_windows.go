package pipe

import (
	"errors"
	"os"
	"syscall"
	"time"
	"unsafe"
)

// What package syscall has no name for.
const (
	errBusy                 = syscall.Errno(231)
	queryLimitedInformation = 0x1000
	// anonymous keeps the server from acting as its client.
	anonymous = 0x00100000
)

// Open connects to a pipe that a process of this user's serves. While the
// server is busy with another client, it tries again for as long as patient says.
func Open(address string, patient func() bool) (*os.File, error) {
	handle, err := connect(address)
	for errors.Is(err, errBusy) && patient() {
		time.Sleep(time.Millisecond)
		handle, err = connect(address)
	}
	if err == nil {
		// All users share one namespace, so anybody can take the name of a session that has ended.
		_, err = peer(handle, "GetNamedPipeServerProcessId")
		if err == nil {
			return os.NewFile(uintptr(handle), address), nil
		}
		_ = syscall.CloseHandle(handle)
	}
	return nil, &os.PathError{Op: "connect to", Path: address, Err: err}
}

func connect(address string) (syscall.Handle, error) {
	name, err := syscall.UTF16PtrFromString(address)
	if err != nil {
		return 0, err
	}
	// Only overlapped handles have deadlines, and can be read and written at once.
	return syscall.CreateFile(name, syscall.GENERIC_READ|syscall.GENERIC_WRITE, 0, nil,
		syscall.OPEN_EXISTING, syscall.FILE_FLAG_OVERLAPPED|anonymous, 0)
}

// Client returns the process that is connected to a server's handle, provided that it is this user's.
func Client(server syscall.Handle) (pid int, err error) {
	return peer(server, "GetNamedPipeClientProcessId")
}

func peer(pipe syscall.Handle, function string) (int, error) {
	var pid uint32
	ask := syscall.NewLazyDLL("kernel32.dll").NewProc(function)
	if ok, _, err := ask.Call(uintptr(pipe), uintptr(unsafe.Pointer(&pid))); ok == 0 {
		return 0, os.NewSyscallError(function, err)
	}
	theirs, errTheirs := UserOf(int(pid))
	ours, errOurs := UserOf(os.Getpid())
	if err := errors.Join(errTheirs, errOurs); err != nil {
		return 0, err
	}
	if theirs != ours {
		return 0, errors.New("the peer belongs to user " + theirs)
	}
	return int(pid), nil
}

// UserOf returns the security identifier of the user whose process pid is.
func UserOf(pid int) (string, error) {
	process, err := syscall.OpenProcess(queryLimitedInformation, false, uint32(pid))
	if err != nil {
		return "", os.NewSyscallError("OpenProcess", err)
	}
	defer syscall.CloseHandle(process)
	var token syscall.Token
	if err := syscall.OpenProcessToken(process, syscall.TOKEN_QUERY, &token); err != nil {
		return "", os.NewSyscallError("OpenProcessToken", err)
	}
	defer token.Close()
	user, err := token.GetTokenUser()
	if err != nil {
		return "", os.NewSyscallError("GetTokenInformation", err)
	}
	return user.User.Sid.String()
}
