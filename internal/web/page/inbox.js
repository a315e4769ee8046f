// The first tab: requests over sessions, and beside them the one that is selected.
// A narrow screen shows either the lists or the selection.

import { requestPath, sessionPath } from "./api.js";
import { button, el, fill, keepRows, ornament, redraw } from "./dom.js";
import { RequestView } from "./request.js";
import { requestRow, sessionRow } from "./rows.js";
import { SessionView } from "./session.js";
import { capital, say, starts } from "./words.js";

/** How long after a key or a click a new request leaves the selection alone. */
const busyTime = 2000;

const narrow = matchMedia("(max-width: 760px)");
const keyOf = (row) => (row.session ? requestPath(row) : sessionPath(row.id));

function welcome(links) {
  if (links.some((link) => !link.up)) {
    return el("p", say("No session is in reach. Those on a host that is out of reach go on, and their requests keep waiting; the inbox connects again by itself."));
  }
  return [
    el("h2", say("No agent is running under tyba. Start one in another terminal:")),
    el("dl", starts.map(({ command, meaning }) => [el("dt", el("code", command)), el("dd", meaning)])),
    el("p.faint", say("Sessions and their requests appear here by themselves.")),
  ];
}

export class Inbox {
  name = say("Inbox");
  search = el("input", { type: "search", ariaLabel: say("search requests and sessions"), placeholder: capital(say("search")), autocomplete: "off" });
  /** The view of the selection, while that is in sight. */
  view;

  #board = { requests: [], sessions: [], links: [] };
  /** The requests and sessions that the search leaves. */
  #rows = [];
  #selected;
  /** The key of what the view shows. */
  #viewed;
  #shown = false;
  #lastInput = -Infinity;
  #offer;
  #backGesture;

  #requests = el("ul");
  #sessions = el("ul");
  #calm = el("p.calm");
  #pane = el("div.pane");
  #welcome = el("div.notice");
  #back = button("back.link", () => this.select(null));
  element = el("div.inbox",
    el("div.lists", this.search, el("h2", say("Waiting")), this.#calm, this.#requests, el("h2", say("Sessions")), this.#sessions),
    el("div.details", this.#back, this.#pane),
    this.#welcome,
  );

  constructor() {
    this.search.addEventListener("input", () => this.#draw());
    narrow.addEventListener("change", () => this.#draw());
    for (const type of ["keydown", "pointerdown"]) addEventListener(type, () => (this.#lastInput = performance.now()));
  }

  /** Out of sight there is no view, so what cannot be seen cannot be answered. */
  setShown(shown) {
    this.#shown = shown;
    if (shown && !this.#find(this.#selected)?.session) this.toRequests();
    this.#draw();
  }

  update(board) {
    const calm = this.#board.requests.length === 0;
    this.#board = board;
    if (calm) this.#offerFirstRequest();
    this.#draw();
  }

  select(key) {
    clearTimeout(this.#offer);
    this.#selected = key;
    if (key && !this.#find(key)) this.search.value = "";
    this.#draw(true);
    if (narrow.matches) (this.view?.heading ?? this.element.querySelector(".row"))?.focus();
  }

  /** Moves from a session to its oldest request, or else to the oldest of all. */
  toRequests() {
    const selected = this.#find(this.#selected);
    const requests = this.#rows.filter((row) => row.session);
    if (selected?.session || requests.length === 0) return;
    this.select(keyOf(requests.find((request) => request.session === selected?.id) ?? requests[0]));
  }

  /** Moves from a request to its session, and returns the view of that. */
  toSession() {
    const session = this.#find(this.#selected)?.session;
    if (session) this.select(sessionPath(session));
    return this.view instanceof SessionView ? this.view : null;
  }

  move(by) {
    const next = this.#rows[this.#indexOf(this.#selected) + by];
    if (!next) return;
    this.select(keyOf(next));
    if (!narrow.matches) this.element.querySelector(".row[aria-current=true]").focus();
  }

  escape() {
    if (this.view?.answers?.back()) return;
    if (narrow.matches && this.view) return this.select(null);
    this.search.value = "";
    document.activeElement.blur();
    this.#draw();
  }

  /** Gives a first request the selection once the person pauses, unless they choose something else meanwhile. */
  #offerFirstRequest() {
    clearTimeout(this.#offer);
    const [first] = this.#board.requests;
    if (!first || this.view instanceof RequestView) return;
    if (performance.now() - this.#lastInput > busyTime && !this.view?.busy) {
      this.#selected = keyOf(first);
      return;
    }
    this.#offer = setTimeout(() => {
      this.#offerFirstRequest();
      this.#draw();
    }, busyTime / 4);
  }

  #indexOf(key) {
    return this.#rows.findIndex((row) => keyOf(row) === key);
  }

  #find(key) {
    return this.#rows[this.#indexOf(key)];
  }

  /** Returns what has every word of the search, and the sessions of those requests. */
  #sift() {
    const words = this.search.value.toLowerCase().split(/\s+/);
    const matches = (...facts) => words.every((word) => facts.join(" ").toLowerCase().includes(word));
    const requests = this.#board.requests.filter((r) => matches(r.colour, r.session, r.agent, r.project, r.branch, r.tool, r.summary));
    const asking = new Set(requests.map((request) => request.session));
    return [requests, this.#board.sessions.filter((s) => asking.has(s.id) || matches(s.id, s.agent, s.place, s.status_name))];
  }

  #draw(chosen = false) {
    const place = this.#indexOf(this.#selected);
    const [requests, sessions] = this.#sift();
    const hadFocus = this.element.contains(document.activeElement);
    this.#rows = [...requests, ...sessions];
    if (!this.#find(this.#selected) && (chosen || !this.view?.busy)) this.#selected = this.#successor(place, requests, sessions);

    this.#drawList(this.#requests, requests, requestRow);
    this.#drawList(this.#sessions, sessions, sessionRow);
    this.#calm.hidden = requests.length > 0;
    fill(this.#calm, this.search.value ? say("Nothing matches.") : say("Nothing is waiting for you."));
    fill(this.#back, ornament("span", "‹ "), this.name);
    this.#drawSelection();
    this.element.classList.toggle("empty", this.#board.sessions.length === 0 && !this.view);
    redraw(this.#welcome, this.#board.links, () => fill(this.#welcome, welcome(this.#board.links)));
    if (hadFocus && !this.element.contains(document.activeElement)) this.view?.heading.focus();
  }

  /** Chooses what follows a selection that has gone: the request in its place, or else the session that was asking. */
  #successor(place, requests, sessions) {
    // The next request may come at once, and is what the person waits for.
    if (this.#selected) this.#lastInput = -Infinity;
    if (narrow.matches && (!this.#selected || requests.length === 0)) return null;
    const asker = sessions.find((session) => this.#selected?.startsWith(`${keyOf(session)}/`));
    const next = requests[Math.max(place, 0)] ?? requests.at(-1) ?? asker ?? sessions[0];
    return next && keyOf(next);
  }

  #drawList(list, rows, drawRow) {
    const make = (row) => el("li", button("row", () => this.select(keyOf(row))));
    keepRows(list, rows, keyOf, make, ({ firstChild: control }, row) => {
      control.ariaCurrent = String(keyOf(row) === this.#selected);
      redraw(control, row, () => fill(control, drawRow(row)));
    });
  }

  #drawSelection() {
    const key = this.#shown ? this.#selected : null;
    const row = [...this.#board.requests, ...this.#board.sessions].find((row) => keyOf(row) === key);
    if (key !== this.#viewed) {
      const actions = { show: (key) => this.select(key), showSession: () => this.toSession(), leave: () => this.select(null) };
      this.#viewed = key;
      this.view = row && new (row.session ? RequestView : SessionView)(row, actions);
      fill(this.#pane, this.view?.element);
      this.element.classList.toggle("open", Boolean(this.view));
      this.#watchBackGesture();
    }
    this.view?.update(row, this.#board.requests);
  }

  /** Makes Android's back gesture return to the lists, and not leave the page. */
  #watchBackGesture() {
    this.#backGesture?.destroy();
    if (!this.view || !narrow.matches || !window.CloseWatcher) return;
    this.#backGesture = new CloseWatcher();
    this.#backGesture.addEventListener("close", () => this.select(null));
  }
}
