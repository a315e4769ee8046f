// The frame around the three tabs, and the stream of events that feeds them.

import { follow, requestPath } from "./api.js";
import { button, el, fill, ornament, redraw } from "./dom.js";
import { Grants } from "./grants.js";
import { History } from "./history.js";
import { Inbox } from "./inbox.js";
import { listenToKeys, showHelp } from "./keys.js";
import { notify, optIn, showCount, worst } from "./notices.js";
import { announce, outlets } from "./tell.js";
import { say } from "./words.js";

const inbox = new Inbox();
const records = [new History(), new Grants()];
const tabs = [inbox, ...records];
const tabButtons = tabs.map((tab, index) => button("tab", () => openTab(index), tab.name));
const count = tabButtons[0].appendChild(el("span"));
const links = el("div.links", { role: "status" });
const trouble = el("div.notice", { role: "alert", hidden: true });
const main = el("main", { hidden: true }, tabs.map((tab) => tab.element));

let current;
let waiting = new Set();

function openTab(index) {
  if (index === current) return;
  current = index;
  tabs.forEach((tab, at) => {
    tab.element.hidden = at !== index;
    tabButtons[at].ariaCurrent = at === index ? "page" : null;
    tab.setShown(at === index);
  });
}

function drawLink({ host, up, problem }) {
  return up ? el("p.up", say("{1} is connected", host)) : el("p.down", el("b", say("{1} is out of reach", host)), " · ", problem);
}

function showBoard(board) {
  const { requests } = board;
  const arrival = requests.find((request) => !waiting.has(requestPath(request)));
  if (arrival) announce(`${say("{1} needs approval in {2}", arrival.agent, arrival.project)}. ${arrival.colour}: ${arrival.summary}`);
  else if (requests.length < waiting.size) announce("");
  waiting = new Set(requests.map(requestPath));
  showCount(requests);
  fill(count, requests.length > 0 && [" ", el(`span.count.${worst(requests)}`, String(requests.length))]);
  redraw(links, board.links, () => fill(links, board.links.map(drawLink)));
  inbox.update(board);
}

/** With no server there is nothing true to show, so nothing stays on screen to be answered. */
function showTrouble(title, remedy) {
  showBoard({ requests: [], sessions: [], links: [] });
  main.hidden = !inbox.view?.busy;
  document.title = "(!) tyba";
  trouble.hidden = false;
  redraw(trouble, title, () => fill(trouble, el("h2", title), el("p", remedy)));
}

function onEvent({ board, notice }) {
  trouble.hidden = true;
  main.hidden = false;
  if (board) {
    showBoard(board);
    for (const record of records) record.update();
  }
  if (notice) {
    notify(notice, (key) => {
      openTab(0);
      inbox.select(key);
    });
  }
}

const settle = () => inbox.view?.answers?.settle();
addEventListener("visibilitychange", settle);
new ResizeObserver(settle).observe(links); // the answers beneath them have moved
listenToKeys(inbox, openTab);

const brand = el("h1", el("img", { src: "/page/icon.svg", alt: "tyba" }), ornament("span", "tyba"));
const tools = el("div.tools", optIn, button("link.keys", showHelp, say("Keyboard")));
fill(document.body, el("header.bar", brand, el("nav", tabButtons), tools), links, trouble, main, outlets);
openTab(0);

await follow(onEvent, () =>
  showTrouble(say("tyba web is out of reach."), say("Sessions go on, and their requests keep waiting. This page connects again by itself; if tyba web was restarted, open its new link.")),
);
showTrouble(say("This page needs its link."), say("Open the whole link that tyba web printed, with the part after the #. Each run of tyba web has its own."));
