// The second tab: what was decided, newest first.

import { get } from "./api.js";
import { showDiff, showPlan } from "./changes.js";
import { button, el, fill, keepRows, spaced } from "./dom.js";
import { callText, riskTag } from "./rows.js";
import { complain } from "./tell.js";
import { capital, say, when } from "./words.js";

/** A row is drawn anew once its call's changes are known. */
const keyOf = ({ session, id, changed }) => `${session} ${id} ${changed}`;

function drawChanges({ change, session }, reload) {
  const offer = (label, show, id) => button("", () => show(id).then(reload), capital(label));
  return el("div.buttons",
    offer(say("diff"), showDiff, change),
    offer(`${say("undo")}…`, showPlan, change),
    offer(say("Changes of {1}", session), showDiff, session),
  );
}

function drawDecision(decision, reload) {
  const outcome = decision.allowed ? el("span.outcome", say("allowed")) : el("span.outcome.denied", say("denied"));
  const facts = [decision.by, say("session {1}", decision.session), decision.agent, decision.place];
  return el("li", el("details",
    el("summary", spaced(el("time.faint", when(decision.time)), outcome, riskTag(decision), el("b", decision.project), callText(decision))),
    el("p.facts", spaced(...facts.map((fact) => el("span", fact)))),
    el("div.code", el("div.line", decision.text)),
    decision.changed && el("p.changed", decision.changed),
    decision.change && drawChanges(decision, reload),
    decision.reasons.length > 0 && el("ul", decision.reasons.map((reason) => el("li", reason))),
    decision.message && el("blockquote", decision.message),
  ));
}

export class History {
  name = say("History");
  #filter = {};
  #decisions = [];
  #next;
  /** Counts loads, so that a slow one cannot undo a later one. */
  #loads = 0;
  #shown = false;
  #paged = false;

  #filters = [
    [say("All calls"), {}],
    [say("Yellow calls"), { risk: "yellow" }],
    [say("Red calls"), { risk: "red" }],
    [say("Denied calls"), { decision: "deny" }],
    [say("Calls that changed files"), { changed: true }],
  ].map(([name, filter], index) => el("button.chip", { ariaPressed: String(index === 0), onclick: () => this.#choose(index, filter) }, name));
  #list = el("ul.records.history");
  #none = el("p.calm");
  #more = el("button.more", { hidden: true, onclick: () => this.#load(this.#next) }, say("Show older"));
  element = el("div.sheet",
    el("h2.unseen", this.name),
    el("div.chips", this.#filters, button("link", () => this.#load(), capital(say("reload")))),
    this.#none, this.#list, this.#more,
  );

  setShown(shown) {
    this.#shown = shown;
    if (shown) this.#load();
  }

  /** A change on the board may be a decision. The list holds still for someone who has gone into it. */
  update() {
    if (this.#shown && !this.#paged && this.element.scrollTop === 0 && !this.#list.querySelector("[open]")) this.#load();
  }

  #choose(chosen, filter) {
    this.#filters.forEach((chip, index) => (chip.ariaPressed = String(index === chosen)));
    this.#filter = filter;
    this.#more.hidden = true;
    this.#load();
  }

  async #load(after) {
    const load = ++this.#loads;
    this.#paged = Boolean(after);
    const query = new URLSearchParams({ ...this.#filter, ...(after && { after: JSON.stringify(after) }) });
    const page = await get(`history?${query}`).catch((error) => complain(error.message));
    if (!page || load !== this.#loads) return;
    this.#decisions = after ? this.#decisions.concat(page.decisions) : page.decisions;
    this.#next = page.next;
    this.#more.hidden = !page.next;
    fill(this.#none, this.#decisions.length === 0 && say("No decisions yet."));
    keepRows(this.#list, this.#decisions, keyOf, (decision) => drawDecision(decision, () => this.#paged || this.#load()));
  }
}
