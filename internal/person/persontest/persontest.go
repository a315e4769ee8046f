// Package persontest lets a test act as a person.
package persontest

import (
	"os"

	"tyba/internal/api"
	"tyba/internal/person"
	"tyba/internal/proc"
)

// Verified verifies this process as on a machine without sessions.
func Verified() person.Verified {
	none := func() (map[proc.ID]api.SessionID, error) { return nil, nil }
	by, _ := person.ProcessOf(os.Getpid()).Verify(none) // a failure shows at the first use
	return by
}
