// The keyboard. As in the terminal, an answer is the leader and then a letter, so that no typing gives one.

import { el, isTyping } from "./dom.js";
import { RequestView } from "./request.js";
import { dialog, report } from "./tell.js";
import { capital, say } from "./words.js";

/** The terminal's other leader, Ctrl-Q, quits some browsers. */
const leader = "F2";
/** How long the leader waits for its letter. */
const leaderTime = 10_000;

export function showHelp() {
  const entries = [
    [`${leader} y`, say("allow once")],
    [`${leader} s p u`, say("always: in this session, in this project, everywhere")],
    [`${leader} w`, say("always allow ordinary work in this project")],
    [`${leader} n`, say("deny")],
    [`${leader} m`, say("deny with a message")],
    [`${leader} c`, say("confirm what may not be possible to undo")],
    ["j k", say("select the next or the previous")],
    ["/", say("search requests and sessions")],
    ["c", say("write a prompt")],
    ["x", say("stop the agent and all that it started")],
    ["1 2 3", say("inbox, history, grants")],
    ["Esc", say("back")],
  ];
  const drawKey = (key) => [el("kbd", key), key === leader ? ` ${say("then")} ` : " "];
  const list = entries.map(([keys, meaning]) => [el("dt", keys.split(" ").map(drawKey)), el("dd", meaning)]);
  dialog(say("Keyboard"), el("dl", list), el("button", capital(say("close"))));
}

/** Returns the key in lower case, or on a non-Latin layout the Latin key in its place. */
const letterOf = ({ key, code }) => (key > "\x7f" && code.startsWith("Key") ? code.slice(3) : key).toLowerCase();

export function listenToKeys(inbox, openTab) {
  let choose, lapse;
  const arm = (next) => {
    choose = next;
    document.body.classList.toggle("armed", Boolean(next));
    clearTimeout(lapse);
    if (next) lapse = setTimeout(() => arm(null), leaderTime);
  };
  const lead = () => {
    // If this brings the request into sight, it has not settled, and the letter is dropped.
    openTab(0);
    inbox.toRequests();
    const answer = inbox.view?.answers?.lead();
    const tooSoon = say("This question had only just appeared, so that key did nothing.");
    const dropped = () => report(inbox.view instanceof RequestView ? tooSoon : say("Nothing is waiting for you."));
    arm((letter) => answer?.(letter) || dropped());
  };
  const inInbox = (act) => () => {
    openTab(0);
    act();
  };
  const explainLeader = () => inbox.view?.answers && report(say("Answers start with {1}, so that no stray key gives one.", leader));
  const commands = new Map(Object.entries({
    1: () => openTab(0),
    2: () => openTab(1),
    3: () => openTab(2),
    "?": showHelp,
    "/": inInbox(() => inbox.search.focus()),
    j: inInbox(() => inbox.move(1)),
    k: inInbox(() => inbox.move(-1)),
    c: inInbox(() => inbox.toSession()?.compose()),
    x: inInbox(() => inbox.toSession()?.stop()),
    y: explainLeader,
    n: explainLeader,
  }));

  const commandFor = (key) => {
    const letter = letterOf(key);
    const armed = choose;
    arm(null);
    if (key.ctrlKey || key.metaKey || key.altKey) return null;
    if (key.key === leader) return !inbox.view?.answers?.writing && lead;
    if (key.key === "Escape") return armed ? () => {} : inInbox(() => inbox.escape());
    if (armed && /^[ynmspuwc]$/.test(letter)) return !key.repeat && (() => armed(letter));
    if (isTyping(key.target)) return null;
    const arrow = key.target.closest(".lists") && { arrowdown: "j", arrowup: "k" }[letter];
    return commands.get(arrow || letter);
  };
  addEventListener("keydown", (key) => {
    if (key.key === "Shift" || key.isComposing || document.querySelector("dialog")) return;
    const command = commandFor(key);
    if (!command) return;
    key.preventDefault();
    command();
  });
  for (const type of ["pointerdown", "blur", "paste"]) addEventListener(type, () => arm(null));
}
