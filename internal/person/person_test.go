package person

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"tyba/internal/api"
	"tyba/internal/proc"
)

func TestOnlyAProcessOutsideEverySessionIsAPerson(t *testing.T) {
	parent, err := proc.Identify(os.Getppid())
	if err != nil {
		t.Fatal(err)
	}
	reused := proc.ID{PID: parent.PID, Start: parent.Start + 1}
	for name, c := range map[string]struct {
		session proc.ID
		err     error
		want    string
	}{
		"under a session":         {session: parent, want: "session s1"},
		"its pid has been reused": {session: reused},
		"no list of sessions":     {err: errors.New("locked"), want: "cannot be told"},
	} {
		by, err := ProcessOf(os.Getpid()).Verify(func() (map[proc.ID]api.SessionID, error) {
			return map[proc.ID]api.SessionID{c.session: "s1"}, c.err
		})
		if (err == nil) != (c.want == "") || (by.Err() == nil) != (err == nil) || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: %+v, %v", name, by, err)
		}
	}
}
