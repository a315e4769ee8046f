package dirs

import (
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/adrg/xdg"
	"golang.org/x/sys/windows"
)

// defaultRuntime is not the temp directory, which Git Bash, SSH and cmd each name differently.
func defaultRuntime() string { return filepath.Join(xdg.RuntimeDir, "tyba", "run") }

// fitChannels returns dir, since the names of pipes do not grow with it.
func fitChannels(dir string) string { return dir }

func ownedByUser(dir string, _ fs.FileInfo) bool {
	security, err := windows.GetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return false
	}
	owner, _, errOwner := security.Owner()
	user, errUser := windows.GetCurrentProcessToken().GetTokenUser()
	// What a user makes in an elevated terminal belongs to the administrators.
	return errOwner == nil && errUser == nil && (owner.Equals(user.User.Sid) || owner.IsWellKnown(windows.WinBuiltinAdministratorsSid))
}

func shutOutOthers(dir string, _ fs.FileInfo) error {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	// All access for this user, inherited by what is inside, and nothing inherited from above.
	security, err := windows.SecurityDescriptorFromString(fmt.Sprintf("D:P(A;OICI;FA;;;%s)", user.User.Sid))
	if err != nil {
		return err
	}
	access, _, err := security.DACL()
	if err == nil {
		err = windows.SetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT,
			windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, access, nil)
	}
	if err != nil {
		return fmt.Errorf("make %s private: %w", dir, err)
	}
	return nil
}
