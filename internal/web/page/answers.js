// The answers to one request, and the guards that keep a stray click or key from giving one.

import { post, requestPath } from "./api.js";
import { button, el, fill, ornament } from "./dom.js";
import { complain, report } from "./tell.js";
import { capital, say } from "./words.js";

/** How long a question is in sight before it can be answered. What comes sooner was meant for whatever was there before. */
const settleTime = 450;

export class Answers {
  element = el("div.answers");
  #request;
  #question;
  #onBack;
  /** The functions behind the buttons on screen, by the letter that follows the leader key. */
  #choices = new Map();
  #settled = false;
  #timer;
  /** Whether the last press began before the question had settled. */
  #early = false;
  /** The field for a denial's message, while it is open. */
  #message;
  #gone = false;

  /** onBack is called when the person leaves a message whose request has gone. */
  constructor(request, question, onBack) {
    this.#request = request;
    this.#question = question;
    this.#onBack = onBack;
    this.#ask();
  }

  get writing() {
    return Boolean(this.#message);
  }

  /** Starts the wait again, as when the question has been out of sight. */
  settle() {
    clearTimeout(this.#timer);
    this.#setSettled(false);
    if (!document.hidden) this.#timer = setTimeout(() => this.#setSettled(true), settleTime);
  }

  /** Returns a function that takes a letter. It returns false, and does nothing, unless the question is still the one that can be answered now. */
  lead() {
    const choices = this.#settled && this.#choices;
    return (letter) => {
      if (choices !== this.#choices || !this.#settled || !this.element.isConnected) return false;
      if (choices.has(letter)) choices.get(letter)();
      else if ("spuw".includes(letter) && !this.#question.always && !this.#question.broad) report(say("This can only be allowed once."));
      else if ("spuw".includes(letter)) report(say("That answer is not on offer here."));
      return true;
    };
  }

  /** Leaves the second step or the message, and reports whether either was open. */
  back() {
    if (this.#gone) this.#onBack();
    else if (this.#message || this.#choices.has("c")) this.#ask();
    else return false;
    return true;
  }

  /** Keeps an open message on screen after its request has gone, or the rest of the sentence would land elsewhere. */
  setGone(gone) {
    if (gone === this.#gone) return;
    this.#gone = gone;
    this.element.querySelector(".primary").hidden = gone;
    fill(this.element.querySelector(".warning"), gone && say("The request you were denying is gone."));
  }

  #setSettled(settled) {
    this.#settled = settled;
    for (const choice of this.element.querySelectorAll(".choice")) choice.ariaDisabled = String(!settled);
  }

  /** Replaces what is on offer. The focus goes to the group and never to an answer, so that a second Enter does nothing. */
  #show(draw) {
    const hadFocus = this.element.contains(document.activeElement);
    this.#choices = new Map();
    this.#message = null;
    const stage = el("div.stage", { role: "group", ariaLabel: say("Answering"), tabIndex: -1 }, draw());
    fill(this.element, stage);
    if (hadFocus) stage.focus();
  }

  #choice(letter, classes, label, choose) {
    this.#choices.set(letter, choose);
    // A click's detail is 0 from a keyboard or a screen reader, and 2 for the second of a double click.
    const click = ({ detail }) => this.#settled && (detail === 0 || (detail === 1 && !this.#early)) && choose();
    const choice = button(`choice.${classes}`, click, capital(label), letter && ornament("kbd", letter));
    choice.addEventListener("pointerdown", () => (this.#early = !this.#settled));
    choice.addEventListener("keydown", (key) => key.repeat && key.key !== "Tab" && key.preventDefault());
    return choice;
  }

  #ask() {
    const always = (letter, label, scope) => this.#choice(letter, "always", label, () => this.#allow(scope));
    this.#show(() => [
      el("div.buttons.main",
        this.#choice("y", this.#request.risk === "red" ? "risky" : "allow", say("allow once"), () => this.#allow()),
        this.#choice("n", "", say("deny"), () => this.#answer({ allow: false })),
        this.#choice("m", "explain", say("deny with a message"), () => this.#write()),
      ),
      this.#question.always && el("div.buttons.scopes",
        always("s", say("always in this session"), "session"),
        always("p", say("always in this project"), "project"),
        always("u", say("always, everywhere"), "user"),
      ),
      this.#question.broad && el("div.buttons.broad", this.#choice("w", "always", this.#question.broad, () => this.#allow("project", true))),
    ]);
    this.settle();
  }

  #allow(always, broad) {
    const answer = { allow: true, always, broad };
    if (!this.#question.grave) return this.#answer(answer);
    // Back takes the place of the button that was just pressed, so that pressing on cannot confirm, and Deny keeps its own.
    this.#show(() => [
      el("p.warning", { role: "alert" }, say("This may not be possible to undo. Allow it?")),
      el("div.buttons.main",
        this.#choice("", "", say("back"), () => this.back()),
        this.#choice("n", "", say("deny"), () => this.#answer({ allow: false })),
        this.#choice("c", "danger", say("confirm"), () => this.#answer({ ...answer, confirmed: true })),
      ),
    ]);
    this.settle();
  }

  #write(text = "") {
    const field = el("input", { type: "text", value: text, autocomplete: "off", enterKeyHint: "send" });
    const deny = () => !this.#gone && field.value.trim() && this.#answer({ allow: false, message: field.value.trim() });
    field.addEventListener("keydown", (key) => key.key === "Enter" && !key.isComposing && deny());
    this.#show(() => [
      el("label", say("Tell the agent why:"), field),
      el("p.warning", { role: "alert" }),
      el("div.buttons", button("primary", deny, capital(say("deny"))), button("", () => this.back(), capital(say("back")))),
    ]);
    this.#message = field;
    field.focus();
  }

  async #answer(answer) {
    const { summary } = this.#request;
    this.#show(() => el("p.faint", say("Answering…")));
    try {
      const { receipt } = await post(`${requestPath(this.#request)}/answer`, answer);
      report(receipt ?? (answer.allow ? say("Allowed: {1}", summary) : say("Denied: {1}", summary)));
    } catch (error) {
      complain(error.status ? say("The answer was not taken: {1}", error.message) : error.message);
      if (answer.message) this.#write(answer.message);
      else this.#ask();
    }
  }
}
