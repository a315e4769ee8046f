package describe

import (
	"slices"
	"strconv"
	"time"

	"tyba/internal/api"
	"tyba/internal/grant"
	"tyba/internal/lang"
)

// Allows says what holding a grant lets through.
func Allows(l lang.Language, g grant.Grant) string {
	return l.Say("“Always” allows: {1}", l.Render(g.Describe()))
}

// Reach says where a grant applies.
func Reach(l lang.Language, grant api.Grant) string {
	switch {
	case grant.Configured && grant.Host == "":
		return l.Say("everywhere, by config.toml")
	case grant.Scope == api.ScopeSession:
		return l.Say("in session {1}", grant.Owner)
	case grant.Scope == api.ScopeProject:
		return l.Say("in project {1}", Place(grant.Host, grant.Owner))
	case grant.Host != "":
		return grant.Host + ": " + l.Say("everywhere")
	}
	return l.Say("everywhere")
}

// BroadOffer names the answer that stores a request's broad grants for the project. It is "" if there are none.
func BroadOffer(l lang.Language, r api.Request) string {
	switch work := slices.Contains(r.Broad, grant.New(grant.Project)); {
	case len(r.Broad) == 0:
		return ""
	case !work:
		return l.Say("always allow plain inline scripts here")
	case len(r.Broad) > 1:
		return l.Say("always allow ordinary work and plain inline scripts here")
	}
	return l.Say("always allow ordinary work here: edits, git, builds, tests")
}

// Receipt says what an answer has stored and how many waiting requests that released. It is "" if it stored nothing.
func Receipt(l lang.Language, r api.Request, answer api.Answer, released int) string {
	names, count := grant.Join(r.Stores(answer)), strconv.Itoa(released)
	switch {
	case names == "":
		return ""
	case answer.Always == api.ScopeSession:
		return l.Say("Granted in this session: {1}. Waiting requests released: {2}.", names, count)
	case answer.Always == api.ScopeProject:
		return l.Say("Granted in this project: {1}. Waiting requests released: {2}.", names, count)
	}
	return l.Say("Granted everywhere: {1}. Waiting requests released: {2}.", names, count)
}

// Uses says how often a grant was used. When formats a time.
func Uses(l lang.Language, g api.Grant, when func(time.Time) string) string {
	if g.Uses == 0 {
		return l.Say("not used yet")
	}
	return l.Say("uses: {1}, last {2}", strconv.Itoa(g.Uses), when(g.LastUsed))
}
