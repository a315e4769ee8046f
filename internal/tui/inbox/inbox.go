// Package inbox is the screen for all sessions: what waits, what runs, the
// history and the grants. It only shows and relays, so closing it harms nothing.
package inbox

import (
	"context"
	"errors"
	"slices"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"tyba/internal/api"
	"tyba/internal/lang"
	"tyba/internal/notify"
	"tyba/internal/tui/request"
)

// callTime bounds a call to a session, which may be suspended or far away.
const callTime = 30 * time.Second

// Options configure an inbox.
type Options struct {
	Language lang.Language
	// Refusal is why this process may only watch, if that is so.
	Refusal error
	// Problem is shown until the first key.
	Problem error
	// Notices says when a person is called, and Outlets how. The inbox sets Send.
	Notices notify.Options
	Outlets notify.Outlets
}

// Run shows the inbox on the process's terminal until the person quits or ctx ends.
func Run(ctx context.Context, client api.Client, options Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	snapshots, err := client.Watch(ctx)
	if err != nil {
		return err
	}
	m := newModel(ctx, client, options)
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithFPS(120))
	options.Notices.Send = func(notice notify.Notice) { program.Send(notice) }
	group := notify.NewGroup(options.Notices)
	defer group.Close()
	m.snapshots, m.observe = snapshots, group.Observe
	_, err = program.Run()
	if ctx.Err() != nil || errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return errors.Join(err, m.err)
}

type tab int

const (
	liveTab tab = iota
	historyTab
	grantsTab
	tabs
)

type (
	// A snapshotMsg without ok says that the stream has ended.
	snapshotMsg struct {
		api.Snapshot
		ok bool
	}
	clockMsg struct{}
	// A doneMsg reports a call that ran in the background.
	doneMsg struct {
		err  error
		then func(error) tea.Cmd
	}
)

// A question asks before something that cannot be undone. It holds its own
// target, so the list may change beneath it.
type question struct {
	text string
	yes  tea.Cmd
}

type model struct {
	Options
	ctx       context.Context
	client    api.Client
	snapshots <-chan api.Snapshot
	observe   func(api.Snapshot)
	err       error

	width, height int
	tab           tab
	// all is the latest snapshot, of which live has the part that the search leaves.
	all       api.Snapshot
	search    textinput.Model
	live      live
	history   history
	grants    grants
	request   *request.Model
	paneNames map[api.Pane]string

	// At most one of these is open, and takes the keys.
	composer *composer
	question *question
	help     *pager
	changes  *changes

	drafts  map[api.SessionID]string
	flash   flash
	lastKey time.Time
	ticking bool
}

// A flash is the outcome of the last action, shown until the next key.
type flash struct {
	text   string
	failed bool
}

func newModel(ctx context.Context, client api.Client, options Options) *model {
	m := &model{
		Options: options, ctx: ctx, client: client, width: 80, height: 24,
		request: request.New(request.Options{Language: options.Language, Via: "inbox", ReadOnly: options.Refusal != nil}),
		drafts:  map[api.SessionID]string{}, search: newSearch(),
	}
	m.report("", options.Problem)
	return m
}

func (m *model) Init() tea.Cmd { return m.nextSnapshot }

func (m *model) nextSnapshot() tea.Msg {
	snapshot, ok := <-m.snapshots
	return snapshotMsg{snapshot, ok}
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	return m, tea.Batch(m.handle(msg), m.showRequest(), m.tick())
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case snapshotMsg:
		if !msg.ok {
			m.err = errors.New("the inbox lost its stream of sessions; they go on, so open it again")
			return tea.Quit
		}
		m.observe(msg.Snapshot)
		return tea.Batch(m.nextSnapshot, m.follow(msg.Snapshot), m.refresh())
	case notify.Notice:
		return m.pass(msg)
	case clockMsg:
		m.ticking = false
	case tea.FocusMsg:
		return m.namePanes()
	case doneMsg:
		return msg.then(msg.err)
	case request.AnswerMsg:
		return m.answer(msg)
	case tea.KeyPressMsg:
		m.flash, m.lastKey = flash{}, time.Now()
		return m.press(msg)
	case tea.PasteMsg:
		if m.composer != nil {
			m.paste(msg.Content)
			return nil
		}
		m.question = nil
		if m.search.Focused() {
			m.search, _ = m.search.Update(msg)
			m.narrow()
		}
	}
	_, cmd := m.request.Update(msg)
	return cmd
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	switch {
	case m.composer != nil:
		return m.compose(key)
	case m.question != nil:
		question := m.question
		m.question = nil
		if key.String() == "y" {
			return question.yes
		}
		return nil
	case m.search.Focused() && !request.IsLeader(key):
		m.searchKey(key)
		return nil
	case m.Refusal != nil && (request.IsLeader(key) || slices.Contains([]string{"enter", "c", "x"}, key.String())):
		m.report("", m.Refusal)
		return nil
	case request.IsLeader(key) && len(m.live.Pending) > 0 && !m.request.Writing():
		// The request view drops the answer if this brought the request into sight.
		m.help, m.changes, m.tab = nil, nil, liveTab
		m.search.Blur()
		m.live.toRequests()
	}
	if arrow := key.String() == "up" || key.String() == "down"; !arrow || m.request.Writing() {
		if consumed, cmd := m.request.Update(key); consumed {
			return cmd
		}
	}
	if m.help != nil && key.String() != "ctrl+c" {
		if !m.help.press(key.String()) {
			m.help = nil
		}
		return nil
	}
	if m.changes != nil && key.String() != "ctrl+c" {
		return m.changesKey(key.String())
	}
	return m.command(key.String())
}

func (m *model) command(key string) tea.Cmd {
	switch key {
	case "q", "ctrl+c":
		return tea.Quit
	case "ctrl+z":
		return tea.Suspend
	case "ctrl+l":
		return tea.ClearScreen
	case "?":
		m.help = &pager{}
		return nil
	case "esc":
		if m.tab == liveTab {
			m.search.Reset()
			m.narrow()
		}
		return m.open(liveTab)
	case "1":
		return m.open(liveTab)
	case "2":
		return m.open(historyTab)
	case "3":
		return m.open(grantsTab)
	case "right":
		return m.open((m.tab + 1) % tabs)
	case "left":
		return m.open((m.tab + tabs - 1) % tabs)
	}
	switch m.tab {
	case historyTab:
		return m.historyKey(key)
	case grantsTab:
		m.grantsKey(key)
		return nil
	default:
		return m.liveKey(key)
	}
}

func (m *model) open(t tab) tea.Cmd {
	m.tab, m.history.list = t, list{}
	return m.refresh()
}

// refresh reloads the stored data on screen, unless the person has moved down the history.
func (m *model) refresh() tea.Cmd {
	switch {
	case m.tab == historyTab && m.history.list.cursor == 0:
		return m.loadHistory(api.Cursor{})
	case m.tab == grantsTab:
		return m.loadGrants()
	}
	return nil
}

// showRequest keeps the request view on the selected request, and empty while that is out of sight.
func (m *model) showRequest() tea.Cmd {
	selected, ok := m.live.request()
	if !ok || m.tab != liveTab || m.composer != nil || m.help != nil || m.tooSmall() {
		m.request.Clear()
		return nil
	}
	return m.request.Show(selected)
}

// tick keeps waiting times current. With nothing waiting, nothing ticks.
func (m *model) tick() tea.Cmd {
	if m.ticking || len(m.all.Pending) == 0 {
		return nil
	}
	m.ticking = true
	return tea.Every(time.Second, func(time.Time) tea.Msg { return clockMsg{} })
}

// call runs work in the background, and then hands its error to then in the model's own goroutine.
func (m *model) call(work func(context.Context) error, then func(error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		ctx, cancel := context.WithTimeout(m.ctx, callTime)
		defer cancel()
		return doneMsg{work(ctx), then}
	}
}

// report flashes err, or else text.
func (m *model) report(text string, err error) {
	m.flash = flash{text: text}
	if err != nil {
		m.flash = flash{text: err.Error(), failed: true}
	}
}
