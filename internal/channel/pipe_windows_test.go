package channel_test

import (
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"

	"tyba/internal/channel"
)

func TestAPipeAdmitsThisUserAlone(t *testing.T) {
	address, _ := serve(t, echo)
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	must(t, err)
	pipe, err := windows.CreateFile(windows.StringToUTF16Ptr(address), windows.GENERIC_READ, 0, nil, windows.OPEN_EXISTING, 0, 0)
	must(t, err)
	defer windows.CloseHandle(pipe)
	security, err := windows.GetSecurityInfo(pipe, windows.SE_KERNEL_OBJECT, windows.DACL_SECURITY_INFORMATION)
	must(t, err)
	list, _, err := security.DACL()
	must(t, err)
	if list == nil || list.AceCount != 1 {
		t.Fatalf("the access list is %s", security)
	}
	var entry *windows.ACCESS_ALLOWED_ACE
	must(t, windows.GetAce(list, 0, &entry))
	if admitted := (*windows.SID)(unsafe.Pointer(&entry.SidStart)); !admitted.Equals(user.User.Sid) {
		t.Errorf("the pipe admits %s, want %s", admitted, user.User.Sid)
	}
}

func TestADirectoryHasOneShortAddressHoweverItIsSpelled(t *testing.T) {
	long := strings.Repeat(`\deep`, 100)
	address := channel.Address(`C:\Users\Zoë`+long, "hook")
	if same := channel.Address(`c:/users/ZOË`+long+`\`, "hook"); same != address || len(address) > 256 {
		t.Errorf("got %s and %s", address, same)
	}
	if other := channel.Address(`C:\Users\Zoe`+long, "hook"); other == address {
		t.Errorf("two directories share %s", address)
	}
}
