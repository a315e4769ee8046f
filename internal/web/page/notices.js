// Calls the person back to a tab that they are not looking at: by its title and icon, and by notifications.

import { requestPath, sessionPath } from "./api.js";
import { button } from "./dom.js";
import { complain } from "./tell.js";
import { say } from "./words.js";

/** The notifications on screen, by the request or session that they are about. */
const open = new Map();

const permission = () => window.Notification?.permission;

/** Browsers ask for permission only after a click. */
export const optIn = button("link", async () => {
  if ((await Notification.requestPermission()) === "denied") complain(say("The browser blocks notifications from this page."));
  optIn.hidden = permission() !== "default";
}, say("Notify me"));
optIn.hidden = permission() !== "default";

export const worst = (requests) => (requests.some((request) => request.risk === "red") ? "red" : "yellow");

/** Counts the requests on the tab, and takes back the notifications of those that have gone. */
export function showCount(requests) {
  document.title = requests.length > 0 ? `(${requests.length}) tyba` : "tyba";
  const icon = document.querySelector("link[rel=icon]");
  const file = requests.length > 0 ? `/page/icon-${worst(requests)}.svg` : "/page/icon.svg";
  if (icon.getAttribute("href") !== file) icon.href = file;
  const waiting = new Set(requests.map(requestPath));
  for (const [key, { notification, request }] of open) {
    if (!request || waiting.has(key)) continue;
    notification.close();
    open.delete(key);
  }
}

/** A click on the notification selects what it is about, and never answers. */
export function notify({ title, body, session, request }, select) {
  if (permission() !== "granted" || document.hasFocus()) return;
  const key = request ? requestPath({ session, id: request }) : sessionPath(session);
  try {
    const notification = new Notification(title, { body, tag: key, renotify: !request });
    notification.addEventListener("click", () => {
      window.focus();
      select(key);
    });
    open.set(key, { notification, request });
  } catch {
    // Android leaves notifications to service workers, and one of those would outlive the server.
  }
}
