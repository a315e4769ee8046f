//go:build unix

package browsertest

import (
	"encoding/json"
	"fmt"
)

// A Point is a place on the page.
type Point struct{ X, Y float64 }

// locate finds the middle of the control with a label, or else with that in its label, if a click there would reach it.
const locate = `(label => {
  const all = [...(document.querySelector("dialog") ?? document).querySelectorAll("button, summary")].filter((e) => e.checkVisibility());
  const control = all.find((e) => e.innerText.trim() === label) ?? all.find((e) => e.innerText.includes(label));
  control.scrollIntoView({ block: "nearest" });
  const box = control.getBoundingClientRect();
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  return control.ariaDisabled !== "true" && control.contains(document.elementFromPoint(x, y)) && { x, y };
})(%s)`

// Find waits until a control is in sight and enabled, and returns its middle.
func (tab *Tab) Find(label string) (middle Point) {
	tab.t.Helper()
	must(tab.t, json.Unmarshal(tab.Await(fmt.Sprintf(locate, quote(label))), &middle))
	return middle
}

// Click finds a control and clicks it, or on a phone taps it.
func (tab *Tab) Click(label string) {
	tab.t.Helper()
	at := tab.Find(label)
	if !tab.touch {
		tab.ClickAt(at, 1)
		return
	}
	tab.Call("Input.dispatchTouchEvent", `{"type":"touchStart","touchPoints":[{"x":%g,"y":%g}]}`, at.X, at.Y)
	tab.Call("Input.dispatchTouchEvent", `{"type":"touchEnd","touchPoints":[]}`)
}

// ClickAt clicks whatever is at a point. The count is 2 for the second click of a double click.
func (tab *Tab) ClickAt(at Point, count int) {
	tab.mouse("mousePressed", at, count)
	tab.mouse("mouseReleased", at, count)
}

// Hold keeps the mouse's button down while something else happens.
func (tab *Tab) Hold(at Point, meanwhile func()) {
	tab.mouse("mousePressed", at, 1)
	meanwhile()
	tab.mouse("mouseReleased", at, 1)
}

func (tab *Tab) mouse(event string, at Point, count int) {
	tab.Call("Input.dispatchMouseEvent", `{"type":%q,"x":%g,"y":%g,"button":"left","clickCount":%d}`, event, at.X, at.Y, count)
}

// Press presses keys in turn: characters, or Enter, Tab, Escape and F2.
func (tab *Tab) Press(keys ...string) {
	tab.t.Helper()
	for _, key := range keys {
		code, named := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27, "F2": 113}[key]
		text := key
		if named {
			text = map[string]string{"Enter": "\r"}[key]
		}
		tab.Call("Input.dispatchKeyEvent", `{"type":"keyDown","key":%s,"text":%s,"windowsVirtualKeyCode":%d}`, quote(key), quote(text), code)
		tab.Call("Input.dispatchKeyEvent", `{"type":"keyUp","key":%s,"windowsVirtualKeyCode":%d}`, quote(key), code)
	}
}

// Paste puts text where the focus is.
func (tab *Tab) Paste(text string) {
	tab.t.Helper()
	tab.Call("Input.insertText", `{"text":%s}`, quote(text))
}
