package remote

import (
	"syscall"

	"golang.org/x/sys/windows"
)

func withoutTerminal() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
