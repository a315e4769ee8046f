// Ways to tell or ask the person something outside the view that they are in.

import { button, el, fill } from "./dom.js";
import { capital, say } from "./words.js";

const toast = el("div.toast", { role: "status" });
const speech = el("div.unseen", { ariaLive: "polite" });
export const outlets = [toast, speech];

/** Reports an outcome, which fades. */
export const report = (text) => fill(toast, el("p", text));

/** Reports a failure until it is closed, or something else is reported. */
export const complain = (text) => fill(toast, el("p.failed", el("span", text), button("", () => fill(toast), capital(say("close")))));

/** Tells a screen reader what others can see for themselves. */
export const announce = (text) => fill(speech, el("p", text));

/** Shows a dialog, and resolves to the value of the button that closed it. */
export function dialog(title, content, ...buttons) {
  const box = el("dialog", { ariaLabel: title }, el("h2", title), content, el("div.buttons", buttons));
  box.addEventListener("click", ({ target }) => buttons.includes(target) && box.close(target.value));
  document.body.append(box);
  box.showModal();
  return new Promise((resolve) => {
    box.addEventListener("close", () => {
      box.remove();
      resolve(box.returnValue);
    });
  });
}

/** Asks before something that cannot be undone, and reports how it went. Enter alone says no. */
export async function askThen({ question, verb, act, done }) {
  const no = el("button", { autofocus: true }, say("Cancel"));
  if (!(await dialog(question, null, no, el("button.danger", { value: "yes" }, capital(verb))))) return;
  await act().then(() => report(done), (error) => complain(error.message));
}
