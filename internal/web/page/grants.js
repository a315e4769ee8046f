// The third tab: what "always" has stored.

import { get, post } from "./api.js";
import { button, el, fill, keepRows, spaced } from "./dom.js";
import { askThen, complain } from "./tell.js";
import { capital, say, when } from "./words.js";

export class Grants {
  name = say("Grants");
  /** Counts loads, so that a slow one cannot undo a later one. */
  #loads = 0;
  #shown = false;
  #list = el("ul.records.grants");
  #none = el("p.calm");
  element = el("div.sheet", el("h2.unseen", this.name), this.#none, this.#list);

  setShown(shown) {
    this.#shown = shown;
    this.update();
  }

  async update() {
    const load = ++this.#loads;
    const rows = this.#shown && (await get("grants").catch((error) => complain(error.message)));
    if (!rows || load !== this.#loads) return;
    fill(this.#none, rows.length === 0 && say("No grants yet. Answering a yellow request with “always” stores one."));
    keepRows(this.#list, rows, (row) => JSON.stringify(row.grant), (row) => this.#draw(row));
  }

  #draw({ name, allows, reach, grant }) {
    const question = say("Revoke “{1}”?", name);
    const act = () => post("grants/revoke", grant).finally(() => this.update());
    const revoke = button("", () => askThen({ question, verb: say("revoke"), act, done: say("Revoked “{1}”.", name) }), capital(say("revoke")));
    revoke.append(el("span.unseen", ` ${name}`));
    const uses = grant.uses ? say("uses: {1}, last {2}", String(grant.uses), when(grant.last_used)) : say("not used yet");
    const facts = [reach, !grant.configured && say("since {1}", when(grant.created)), uses].filter(Boolean);
    const about = el("div", el("code", name), el("p", allows), el("p.facts", spaced(...facts.map((fact) => el("span", fact)))));
    return el("li", about, !grant.configured && revoke);
  }
}
