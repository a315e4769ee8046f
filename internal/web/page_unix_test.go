//go:build unix

package web

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"tyba/internal/api"
	"tyba/internal/control"
	"tyba/internal/grant"
	"tyba/internal/lang"
	"tyba/internal/person/persontest"
	"tyba/internal/web/browsertest"
)

// TestPage shares one browser, which costs more to start than any of the tests to run.
func TestPage(t *testing.T) {
	chromium := browsertest.Start(t)
	run := func(name string, language lang.Language, test func(*testing.T, *fixture, *browsertest.Tab)) {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, language)
			page := chromium.Open(t, f.site.URL())
			page.Shows("shop")
			test(t, f, page)
		})
	}
	run("every button gives its answer", lang.EN, testButtons)
	run("the keyboard answers only after the leader", lang.EN, testKeyboard)
	run("a grave request takes a second step", lang.EN, testSecondStep)
	run("no answer lands on the next request", lang.EN, testNextRequest)
	run("a message outlasts its request", lang.EN, testOrphanedMessage)
	run("an agent's text is only text", lang.EN, testText)
	run("a long call says what is out of sight", lang.EN, testLongCall)
	run("sessions take prompts and can be stopped", lang.EN, testSessions)
	run("history and grants", lang.EN, testRecords)
	run("the link survives a reload and not a restart", lang.EN, testLink)
	run("a tab in the background calls the person", lang.EN, testNotices)
	run("a phone, in Portuguese", lang.PT, testPhone)
	run("a screen reader, in Spanish", lang.ES, testScreenReader)
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func testButtons(_ *testing.T, f *fixture, page *browsertest.Tab) {
	for label, want := range map[string]api.Answer{
		"Allow once":             {Allow: true},
		"Always in this session": {Allow: true, Always: api.ScopeSession},
		"Always in this project": {Allow: true, Always: api.ScopeProject},
		"Always, everywhere":     {Allow: true, Always: api.ScopeUser},
		"Deny":                   {},
	} {
		id := api.RequestID(label)
		f.Ask(command(id, "go test ./...", "go test"))
		page.Shows("#"+label, "claude asks to use Bash in shop", "runs the project's code", "“Always” allows: running “go test”")
		page.Click(label)
		f.gets(id, want)
		page.Shows("Nothing is waiting")
	}
	ordinary := command("1", "make", "make")
	ordinary.Broad = []grant.Grant{grant.New(grant.Project)}
	f.Ask(ordinary)
	page.Shows("The grant “project” allows: ordinary work")
	page.Click("Always allow ordinary work here: edits, git, builds, tests")
	f.gets("1", api.Answer{Allow: true, Always: api.ScopeProject, Broad: true})
	page.Shows("Granted in this project: project. Waiting requests released: 0.")
}

func testKeyboard(t *testing.T, f *fixture, page *browsertest.Tab) {
	f.Ask(command("1", "make one"))
	f.Ask(command("2", "make two", "make"))
	page.Shows("#1", "make two")
	page.Find("Allow once")
	page.Press(kb.Enter, " ", "y")
	page.Shows("Answers start with F2")
	page.Press(kb.F2, "p")
	page.Shows("This can only be allowed once.")

	page.Press("j")
	page.Find("Always in this project")
	page.Press(kb.F2, "p")
	f.gets("2", api.Answer{Allow: true, Always: api.ScopeProject})

	// Out of sight, the leader only brings the request back.
	page.Shows("#1")
	page.Press("2")
	page.Shows("No decisions yet.")
	page.Eval(`["F2", "y"].forEach((key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })))`)
	page.Shows("#1", "that key did nothing")

	page.Find("Allow once")
	page.Press(kb.F2, "m", "n", "o", kb.Enter)
	f.gets("1", api.Answer{Message: "no"})
	page.Press("?")
	page.Shows("confirm what may not be possible to undo")
	equal(t, page.Eval("document.activeElement.innerText"), "Close")
}

func testSecondStep(t *testing.T, f *fixture, page *browsertest.Tab) {
	f.Ask(graveCommand("1"))
	page.Shows("deletes notes", "At stake: 3 files")
	page.Hides("Always")
	equal(t, page.Eval(`document.querySelector("mark.red").innerText`), "rm -rf notes")

	allow := page.Find("Allow once")
	page.Press(kb.F2, "c")
	page.ClickAt(allow, 1)
	page.ClickAt(allow, 2)
	page.Shows("This may not be possible to undo.")
	confirm := page.Find("Confirm")
	page.Press(kb.Enter, " ", kb.F2, "y")
	page.ClickAt(confirm, 2)
	page.Press(kb.Escape)
	page.Click("Allow once")
	if page.Find("Confirm"); confirm.X == allow.X {
		t.Error("Confirm is where Allow was")
	}
	if got, answered := f.Answered("1"); answered {
		t.Fatalf("it got %+v", got)
	}
	page.Press(kb.F2, "c")
	f.gets("1", api.Answer{Allow: true})
}

func testNextRequest(_ *testing.T, f *fixture, page *browsertest.Tab) {
	replace := func(old, next api.RequestID) {
		f.Ask(command(next, "make"))
		page.Await(`document.title === "(2) tyba"`)
		page.Shows("#" + string(old))
		f.Withdraw(old)
		page.Shows("#" + string(next))
		page.Find("Allow once")
	}
	// Only a script can be sure to click in the moment that a button appears.
	page.Eval(`new MutationObserver(() => {
		const allow = document.querySelector(".allow:not([data-tried])");
		if (allow) allow.dataset.tried = true, allow.click(), allow.dispatchEvent(new PointerEvent("pointerdown"));
	}).observe(document.body, { childList: true, subtree: true })`)
	f.Ask(command("1", "make"))
	at := page.Find("Allow once")
	page.Do(chromedp.MouseEvent(chromedp.MousePressed, at.X, at.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	replace("1", "2")
	page.Do(chromedp.MouseEvent(chromedp.MouseReleased, at.X, at.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	page.Press(kb.F2)
	replace("2", "3")
	page.Press("y")
	page.Await(`/that key did nothing|Answers start with/.test(document.body.innerText)`)               // the second if the leader has lapsed
	page.Eval(`document.querySelector(".allow").dispatchEvent(new MouseEvent("click", { detail: 1 }))`) // the end of that early press
	page.ClickAt(page.Find("Allow once"), 2)

	page.Click("Deny")
	f.gets("3", api.Answer{})
}

func testOrphanedMessage(t *testing.T, f *fixture, page *browsertest.Tab) {
	f.Ask(command("1", "make one"))
	f.Ask(command("2", "make two"))
	page.Click("Deny with a message")
	page.Paste("use the ")
	f.Withdraw("1")
	page.Shows("The request you were denying is gone.")
	page.Press("x", kb.Enter)
	equal(t, page.Eval("document.activeElement.value"), "use the x")

	page.Press(kb.Escape)
	page.Shows("#2")
	page.Click("Allow once")
	f.gets("2", api.Answer{Allow: true})
}

func testText(t *testing.T, f *fixture, page *browsertest.Tab) {
	const markup = "<i>x</i>&amp;"
	const text, shown = markup + "\x1b[2J\u202e", markup + `\x1b[2J\u202e`
	f.Change(func(s *control.State) {
		s.Session.Agent, s.Session.Project, s.Session.Branch, s.Session.LastMessage, s.Session.Notice = text, text, text, text, lang.Phrase{Format: text}
	})
	f.Ask(api.Request{
		ID: "1", Tool: text, Summary: text, Command: text, Diff: "+" + text, Arguments: text, Cwd: text, Branch: text,
		Reasons: []string{text}, Stakes: []lang.Phrase{{Format: text}}, Grants: []grant.Grant{grant.Parse(text)},
	})
	f.record(text, api.Red, api.Deny)
	must(t, f.local.Store().AddGrants(persontest.Verified(), []api.Grant{{Name: grant.Parse(text), Scope: api.ScopeProject, Owner: text}}))
	check := func(texts ...string) {
		t.Helper()
		page.Shows(texts...)
		equal(t, page.Eval(`document.querySelector("i") ?? /[\x1b\u202e]/.test(document.body.textContent)`), "false")
	}
	check("+"+shown, "At stake: "+shown)
	equal(t, page.Eval(`document.querySelector(".spelled").innerText`), `\x1b`)
	page.Click("session s1")
	check("Last message", shown)
	page.Click("History")
	check("denied", shown)
	page.Click("Grants")
	check("in project " + shown)
	equal(t, page.Eval(`performance.getEntriesByType("resource").filter(({ name }) => !name.startsWith(origin)).length`), "0")
}

func testLongCall(_ *testing.T, f *fixture, page *browsertest.Tab) {
	r := command("1", "ls")
	r.Command += strings.Repeat("\n", 1000) + "the end"
	f.Ask(r)
	page.Shows("lines below: 9")
	page.Await(`[".notes", ".answers"].every((name) => document.querySelector(name).getBoundingClientRect().bottom <= innerHeight)`)
	page.Await(`(document.querySelector(".code").scrollTop = 1e6, document.body.innerText.includes("the end"))`)
	page.Await(`(document.querySelector(".code").scrollTop = 1e6, !document.body.innerText.includes("lines below"))`)
}

func testSessions(t *testing.T, f *fixture, page *browsertest.Tab) {
	f.Change(func(s *control.State) { s.Session.Status, s.Session.LastMessage = api.Idle, "Shall I go on?" })
	page.Shows("idle", "Shall I go on?")
	page.Press("c")
	page.Paste("yes,\nand test")
	f.Ask(command("1", "make"))
	page.Await(`document.title === "(1) tyba"`)
	page.Press("s", kb.Enter)
	page.Shows("Sent to claude in shop (s1).")
	equal(t, strings.Join(f.Prompts(), "|"), "yes,\nand tests")
	page.Shows("#1")

	// A refusal loses nothing, and neither does a look at something else.
	page.Press("c")
	page.Eval(`(document.activeElement.value = "a ".repeat(6e5), document.activeElement.hidden = true)`)
	page.Click("Send")
	page.Shows("longer than the limit")
	equal(t, page.Eval(`document.querySelector("textarea").value.length`), "1200000")
	page.Click("make")
	page.Shows("#1")
	page.Press("c")
	page.Paste("a draft")
	page.Press(kb.Escape, "k", "j")
	equal(t, page.Eval(`document.querySelector("textarea").value`), "a draft")

	page.Press("/", "z", "z")
	page.Shows("Nothing matches.")
	page.Press(kb.Escape, "x")
	page.Shows("Stop claude in shop (s1) and all that it started?")
	page.Press(kb.Enter)
	page.Await(`!document.querySelector("dialog")`)
	if state, _ := f.State(); state.Session.Status.Ended() {
		t.Fatal("Enter stopped the session")
	}
	page.Press("x")
	page.Click("Stop")
	page.Shows("Stopped claude in shop (s1).", "exited", "takes no prompts")
}

func testRecords(t *testing.T, f *fixture, page *browsertest.Tab) {
	f.record("the oldest", api.Red, api.Deny)
	for i := range historyPage {
		f.record(fmt.Sprint("ls ", i), api.Green, api.Allow)
	}
	page.Click("History")
	page.Shows("ls 99")
	page.Hides("the oldest")
	page.Click("Show older")
	page.Shows("ls 99", "the oldest")
	page.Hides("Show older")
	page.Click("Red calls")
	page.Hides("ls 99")
	page.Click("the oldest")
	page.Shows("nobody answered in time")

	must(t, f.local.Store().AddGrants(persontest.Verified(), []api.Grant{{Name: grant.Parse("go test"), Scope: api.ScopeUser}}))
	page.Click("Grants")
	page.Click("Revoke")
	page.Shows("Revoke “go test”?")
	page.Click("Revoke")
	page.Shows("Revoked “go test”.", "No grants yet.")
}

func testLink(t *testing.T, f *fixture, page *browsertest.Tab) {
	f.Ask(command("1", "make release"))
	equal(t, page.Eval("[location.hash, document.cookie, localStorage.length, sessionStorage.length]"), ",,0,0")
	page.Eval("window.old = true")
	page.Do(chromedp.Reload())
	page.Await("!window.old")
	page.Click("Deny with a message")
	page.Paste("not today")

	// As when a tunnel drops.
	f.stop()
	page.Shows("tyba web is out of reach.")
	site := f.relisten()
	site.secret = f.site.secret
	f.serve(site, lang.EN)
	page.Click("Deny")
	f.gets("1", api.Answer{Message: "not today"})

	f.Ask(command("2", "make clean"))
	page.Shows("#2")
	f.stop()
	page.Hides("make clean")
	f.serve(f.relisten(), lang.EN)
	page.Shows("This page needs its link.")
	page.Go(f.site.URL())
	page.Shows("#2")
}

func testNotices(t *testing.T, f *fixture, page *browsertest.Tab) {
	browsertest.Call(page, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "notifications"},
		Setting:    browser.PermissionSettingGranted,
	})
	page.Eval(`(document.hasFocus = () => false, window.Notification = class extends Notification {
		constructor(...args) { window.notice = super(...args); }
		close() { window.closed_ = true; super.close(); }
	})`)
	f.Ask(graveCommand("1"))
	page.Await(`window.notice && document.title === "(1) tyba"`)
	equal(t, page.Eval(`[notice.title, notice.body, document.querySelector("link[rel=icon]").getAttribute("href")]`),
		"claude needs approval in shop,red: ls && rm -rf notes,/page/icon-red.svg")
	page.Click("History")
	page.Eval(`notice.dispatchEvent(new Event("click"))`)
	page.Shows("#1")
	f.Withdraw("1")
	page.Await(`window.closed_ && document.title === "tyba"`)
}

func testPhone(t *testing.T, f *fixture, page *browsertest.Tab) {
	page.BecomePhone()
	fits := func() {
		t.Helper()
		equal(t, page.Eval(`[...document.querySelectorAll("html, main *, .bar")].filter((e) =>
			e.scrollWidth > e.clientWidth + 1 && e.clientWidth > 1 && getComputedStyle(e).textOverflow !== "ellipsis").map((e) => e.className)`), "")
	}
	f.Ask(command("1", "make "+strings.Repeat("unbroken", 200), "make"))
	page.Shows("pede para usar Bash", "linhas abaixo")
	page.Find("Sempre, em todo lugar")
	fits()
	page.Click("‹")
	page.Shows("Sessões")
	page.Hides("Permitir uma vez")
	fits()
	page.Click("unbroken")
	page.Click("Permitir uma vez")
	f.gets("1", api.Answer{Allow: true})
	page.Shows("Nada está esperando")
}

func testScreenReader(t *testing.T, f *fixture, page *browsertest.Tab) {
	page.Shows("en shop (s1)")
	text := func(property *accessibility.Value) (value string) {
		if property != nil && property.Value != nil {
			must(t, json.Unmarshal(property.Value, &value))
		}
		return value
	}
	heard := func() (controls []string) {
		tree := browsertest.Call(page, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})
		for _, node := range tree.Nodes {
			role, name := text(node.Role), text(node.Name)
			if !slices.Contains([]string{"button", "textbox", "searchbox", "heading"}, role) {
				continue
			}
			if name == "" {
				t.Errorf("a %s has no name", role)
			}
			controls = append(controls, role+" "+strings.TrimSpace(name))
		}
		return controls
	}
	contains(t, strings.Join(heard(), "\n"), "textbox Prompt", "button Enviar")
	f.Ask(graveCommand("1"))
	page.Find("Permitir una vez")
	contains(t, strings.ToLower(strings.Join(heard(), "\n")), "button rojo shop claude ls && rm -rf notes\n", "heading rojo claude", "button denegar\n")
	contains(t, page.Eval(`document.querySelector("[aria-live]").innerText`), "rojo: ls && rm -rf notes")
	equal(t, page.Eval("document.documentElement.lang"), "es")

	for presses := 0; page.Eval("document.activeElement.innerText") != "Denegar"; presses++ {
		if page.Press(kb.Tab); presses > 20 {
			t.Fatal("Tab does not reach the answers")
		}
	}
	page.Press(kb.Enter)
	f.gets("1", api.Answer{})
	page.Await(`document.activeElement.matches("h2")`)
}
