// One request in full. A view is made for its request and never shows another,
// so its buttons cannot come to mean anything else.

import { Answers } from "./answers.js";
import { get, requestPath } from "./api.js";
import { codeView, scroller } from "./code.js";
import { button, el, fill, ornament, spaced } from "./dom.js";
import { riskTag, waited } from "./rows.js";
import { capital, say } from "./words.js";

function drawNote({ kind, risk, text }) {
  const sign = { stake: "✗", saved: "↶", grant: "+" }[kind] ?? (risk === "red" ? "!" : "•");
  return el(`li.${kind}.${risk ?? ""}`, ornament("b", sign), el("span", text));
}

export class RequestView {
  /** It is there once the request has loaded. */
  answers;
  heading = el("h2", { tabIndex: -1 });
  #request;
  #actions;

  constructor(request, actions) {
    this.#request = request;
    this.#actions = actions;
    this.element = el(`article.card.request.${request.risk}`);
    this.#load();
  }

  /** Whether the view must stay, whatever comes or goes. */
  get busy() {
    return Boolean(this.answers?.writing);
  }

  update(request) {
    if (this.busy) this.answers.setGone(!request);
  }

  async #load() {
    const request = this.#request;
    const title = (text) => fill(this.heading, spaced(riskTag(request), el("span", text)));
    const header = el("header", title(request.summary));
    fill(this.element, header);
    let question;
    try {
      question = await get(requestPath(request));
    } catch (error) {
      const retry = button("", () => this.#load(), capital(say("reload")));
      return this.element.append(el("div.answers", el("div.stage", el("p.warning", error.message), el("div.buttons", retry))));
    }
    title(question.title);
    const session = button("link", () => this.#actions.showSession(request.session), say("session {1}", request.session));
    header.append(el("p.facts", spaced(el("span", question.place), session, el("span", `#${request.id}`), waited(request))));
    this.answers = new Answers(request, question, this.#actions.leave);
    this.element.append(codeView(question.lines), scroller(el("ul.notes", question.notes.map(drawNote))), this.answers.element);
  }
}
