package proc

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"
)

func open(pid int) (windows.Handle, error) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION|windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return 0, fmt.Errorf("open process %d: %w", pid, err)
	}
	return process, nil
}

func lookup(pid int) (info, error) {
	process, err := open(pid)
	if err != nil {
		return info{}, err
	}
	defer windows.CloseHandle(process)
	var basic windows.PROCESS_BASIC_INFORMATION
	var created, unused windows.Filetime
	state, err := windows.WaitForSingleObject(process, 0)
	if err := errors.Join(err,
		windows.GetProcessTimes(process, &created, &unused, &unused, &unused),
		windows.NtQueryInformationProcess(process, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil),
	); err != nil {
		return info{}, fmt.Errorf("look at process %d: %w", pid, err)
	}
	return info{
		ID:     ID{PID: pid, Start: created.Nanoseconds()},
		parent: int(basic.InheritedFromUniqueProcessId), zombie: state == windows.WAIT_OBJECT_0,
	}, nil
}

func all() []info {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return nil
	}
	defer windows.CloseHandle(snapshot)
	var processes []info
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err := windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		if process, err := lookup(int(entry.ProcessID)); err == nil {
			processes = append(processes, process)
		}
	}
	return processes
}

// StartedWith finds nothing. No process needs finding by its environment, since a job ends with its owner.
func StartedWith(string) []ID { return nil }
