package inbox

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"tyba/internal/api"
	"tyba/internal/describe"
	"tyba/internal/tui/look"
)

type grants struct {
	list   list
	rows   []api.Grant
	loaded bool
	// asked and shown count loads, so that a slow one cannot undo a later one.
	asked, shown int
}

func (m *model) loadGrants() tea.Cmd {
	g := &m.grants
	g.asked++
	load := g.asked
	var rows []api.Grant
	return m.call(func(ctx context.Context) (err error) {
		rows, err = m.client.Grants(ctx)
		return err
	}, func(err error) tea.Cmd {
		switch {
		case err != nil:
			m.report("", err)
		case load > g.shown:
			track(&g.list, g.rows, rows, func(a, b api.Grant) bool {
				return a.Name == b.Name && a.Owner == b.Owner && a.Host == b.Host && a.Configured == b.Configured
			})
			g.rows, g.loaded, g.shown = rows, true, load
		}
		return nil
	})
}

func (m *model) grantsKey(key string) {
	g, l := &m.grants, m.Language
	if g.list.press(key, len(g.rows)) || key != "x" || len(g.rows) == 0 {
		return
	}
	grant := g.rows[g.list.cursor]
	m.question = &question{
		text: l.Say("Revoke “{1}”?", text(grant.Name.String())),
		yes: m.call(func(ctx context.Context) error { return m.client.Revoke(ctx, grant) }, func(err error) tea.Cmd {
			m.report(l.Say("Revoked “{1}”.", grant.Name.String()), err)
			return m.loadGrants()
		}),
	}
}

func (m *model) grantsView(height int) []string {
	g, l := &m.grants, m.Language
	if !g.loaded {
		return nil
	}
	lines := g.list.view(table{title: l.Say("Grants"), count: len(g.rows), focused: true, cells: m.grantCells}, m.width, height-5)
	if len(g.rows) == 0 {
		return append(append(lines, ""), paragraph(look.Faint, l.Say("No grants yet. Answering a yellow request with “always” stores one."), m.width)...)
	}
	grant := g.rows[g.list.cursor]
	lines = append(lines, look.Rule("", m.width), " "+look.Bold.Of(text(grant.Name.String())))
	lines = append(lines, paragraph(look.Plain, describe.Allows(l, grant.Name), m.width)...)
	facts := []string{m.reach(grant), describe.Uses(l, grant, when)}
	if !grant.Configured {
		facts = slices.Insert(facts, 1, l.Say("since {1}", when(grant.Created)))
	}
	return append(lines, " "+look.Faint.Of(strings.Join(facts, " · ")))
}

func (m *model) grantCells(index int) []string {
	grant := m.grants.rows[index]
	return []string{look.Bold.Of(text(grant.Name.String())), m.reach(grant)}
}

func (m *model) reach(grant api.Grant) string { return text(describe.Reach(m.Language, grant)) }
