//go:build unix

package browsertest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
)

// A Tab is one page. An exception that its scripts do not catch fails the test.
type Tab struct {
	t       testing.TB
	browser *Browser
	session string
	touch   bool
}

// Open shows an address in a new tab, the size of a laptop's, until the test ends.
func (b *Browser) Open(t testing.TB, address string) *Tab {
	t.Helper()
	tab := &Tab{t: t, browser: b}
	var ids struct{ TargetID, SessionID string }
	must(t, json.Unmarshal(tab.Call("Target.createTarget", `{"url":"about:blank"}`), &ids))
	must(t, json.Unmarshal(tab.Call("Target.attachToTarget", `{"targetId":%q,"flatten":true}`, ids.TargetID), &ids))
	tab.session = ids.SessionID
	t.Cleanup(func() {
		_, _ = b.call("", "Target.closeTarget", fmt.Sprintf(`{"targetId":%q}`, ids.TargetID))
		for _, complaint := range b.complaints {
			t.Errorf("the page complained: %s", complaint)
		}
		b.complaints = nil
	})
	tab.Call("Runtime.enable", "{}")
	tab.Call("Log.enable", "{}")
	tab.Call("Emulation.setFocusEmulationEnabled", `{"enabled":true}`)
	tab.Resize(1200, 720, 1)
	tab.Go(address)
	return tab
}

// Call sends a DevTools command whose parameters are JSON, made as by [fmt.Sprintf].
func (tab *Tab) Call(method, params string, args ...any) json.RawMessage {
	tab.t.Helper()
	result, err := tab.browser.call(tab.session, method, fmt.Sprintf(params, args...))
	must(tab.t, err)
	return result
}

// Go enters an address.
func (tab *Tab) Go(address string) {
	tab.t.Helper()
	tab.Call("Page.navigate", `{"url":%q}`, address)
}

// Resize sets the size of the page, and how many pixels of a screenshot make one of its own.
func (tab *Tab) Resize(width, height int, scale float64) {
	tab.Call("Emulation.setDeviceMetricsOverride", `{"width":%d,"height":%d,"deviceScaleFactor":%g,"mobile":%t}`, width, height, scale, tab.touch)
}

// BecomePhone makes the tab small, and its clicks taps.
func (tab *Tab) BecomePhone() {
	tab.touch = true
	tab.Call("Emulation.setTouchEmulationEnabled", `{"enabled":true}`)
	tab.Resize(360, 700, 2)
}

// Prefer sets the colour scheme, "light" or "dark", with no animation.
func (tab *Tab) Prefer(scheme string) {
	tab.Call("Emulation.setEmulatedMedia", `{"features":[{"name":"prefers-color-scheme","value":%q},{"name":"prefers-reduced-motion","value":"reduce"}]}`, scheme)
}

// Screenshot returns the page as a PNG.
func (tab *Tab) Screenshot() []byte {
	var picture struct{ Data []byte }
	must(tab.t, json.Unmarshal(tab.Call("Page.captureScreenshot", "{}"), &picture))
	return picture.Data
}

// eval returns an expression's value as JSON.
func (tab *Tab) eval(expression string) (json.RawMessage, error) {
	var outcome struct {
		Result           struct{ Value json.RawMessage }
		ExceptionDetails json.RawMessage
	}
	result, err := tab.browser.call(tab.session, "Runtime.evaluate", `{"returnByValue":true,"awaitPromise":true,"expression":`+quote(expression)+`}`)
	if err == nil {
		err = json.Unmarshal(result, &outcome)
	}
	if outcome.ExceptionDetails != nil {
		err = fmt.Errorf("%s", outcome.ExceptionDetails)
	}
	return outcome.Result.Value, err
}

// Eval returns the value of a JavaScript expression, or of its promise, as a string.
func (tab *Tab) Eval(expression string) (text string) {
	tab.t.Helper()
	value, err := tab.eval("Promise.resolve(" + expression + ").then(String)")
	must(tab.t, err)
	must(tab.t, json.Unmarshal(value, &text))
	return text
}

// Await returns the value of a JavaScript expression, once it has one that is not false.
func (tab *Tab) Await(expression string) json.RawMessage {
	tab.t.Helper()
	for start := time.Now(); ; time.Sleep(25 * time.Millisecond) {
		// An error may only mean that the page is still loading.
		value, err := tab.eval("(" + expression + ") || undefined")
		if err == nil && value != nil {
			return value
		}
		if time.Since(start) > patience {
			tab.t.Fatalf("waited in vain for %s (%v); the page shows:\n%s", expression, err, tab.Eval("document.body.innerText"))
		}
	}
}

// Shows waits until each text is on the page. Styles may change its case.
func (tab *Tab) Shows(texts ...string) {
	tab.t.Helper()
	for _, text := range texts {
		tab.Await(shows(text))
	}
}

// Hides waits until a text is not on the page.
func (tab *Tab) Hides(text string) {
	tab.t.Helper()
	tab.Await("!" + shows(text))
}

func shows(text string) string {
	return "document.body.innerText.toLowerCase().includes(" + quote(strings.ToLower(text)) + ")"
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}
