package inbox

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"tyba/internal/notify"
)

// pass rings for any session. The other outlets are for sessions on other
// machines, since each of this machine's uses them itself.
func (m *model) pass(notice notify.Notice) tea.Cmd {
	var ring tea.Cmd
	outlets := m.Outlets
	if outlets.Bell {
		ring, outlets.Bell = tea.Raw("\a"), false
	}
	if notice.Session.Host == "" {
		return ring
	}
	return tea.Batch(ring, m.call(func(context.Context) error { return outlets.Send(notice) }, func(err error) tea.Cmd {
		if err != nil {
			m.report("", errors.New(m.Language.Render(notify.Failure(err))))
		}
		return nil
	}))
}
