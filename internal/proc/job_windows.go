package proc

import (
	"fmt"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A process that adopts orphans puts itself in a job object, which everything that it
// starts inherits and cannot leave. The job's name lets other processes ask who is in it.
func (id ID) jobName() *uint16 {
	return windows.StringToUTF16Ptr(fmt.Sprintf(`Global\tyba-job-%d-%d`, id.PID, id.Start))
}

// ownJob is never closed, so it closes when this process ends.
var ownJob = sync.OnceValues(func() (windows.Handle, error) {
	self, err := Identify(os.Getpid())
	if err != nil {
		return 0, err
	}
	job, err := windows.CreateJobObject(nil, self.jobName())
	if err == nil {
		err = windows.AssignProcessToJobObject(job, windows.CurrentProcess())
	}
	if err != nil {
		return 0, fmt.Errorf("enter a job object: %w", err)
	}
	return job, nil
})

// AdoptOrphans keeps every process started below this one a descendant of it, however it detaches.
func AdoptOrphans() error {
	_, err := ownJob()
	return err
}

// KillDescendantsOnExit says whether Windows ends this process's descendants when it ends, for whatever reason.
func KillDescendantsOnExit(kill bool) error {
	job, err := ownJob()
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	if kill {
		limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	}
	ok, _, err := setInformationJobObject.Call(uintptr(job), windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), unsafe.Sizeof(limits))
	if ok == 0 {
		return fmt.Errorf("set the limits of a job object: %w", err)
	}
	return nil
}

var (
	kernel32                = windows.NewLazySystemDLL("kernel32.dll")
	openJobObject           = kernel32.NewProc("OpenJobObjectW")
	isProcessInJob          = kernel32.NewProc("IsProcessInJob")
	setInformationJobObject = kernel32.NewProc("SetInformationJobObject")
)

// adopted reports whether pid began below id, whatever has become of its parents since.
func (id ID) adopted(pid int) bool {
	const jobObjectQuery = 4
	job, _, _ := openJobObject.Call(jobObjectQuery, 0, uintptr(unsafe.Pointer(id.jobName())))
	if job == 0 {
		return false
	}
	defer windows.CloseHandle(windows.Handle(job))
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_INFORMATION, false, uint32(pid))
	if err != nil {
		return false
	}
	defer windows.CloseHandle(process)
	var inside int32
	_, _, _ = isProcessInJob.Call(uintptr(process), job, uintptr(unsafe.Pointer(&inside))) // both handles are good
	return inside != 0 && pid != id.PID
}
