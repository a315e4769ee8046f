// Calls to the server, each with the secret in a header.

import { say } from "./words.js";

/** Longer than a session may take, and than three of the server's heartbeats. */
const timeout = 35_000;
const retryTime = 1000;

// The secret leaves the address bar, where a shared screen would show it.
// It stays with the tab's own entry in the history, so that reloading works.
const secret = location.hash.slice(1).replace(/\W/g, "") || history.state?.secret;
history.replaceState({ secret }, "", "/");
addEventListener("hashchange", () => location.reload());

async function request(path, options) {
  const response = await fetch(`/api/v1/${path}`, { ...options, headers: { Authorization: `Bearer ${secret}` } });
  if (response.ok) return response;
  throw Object.assign(new Error((await response.json()).error), { status: response.status });
}

async function call(path, options, unreached) {
  try {
    return await (await request(path, { ...options, signal: AbortSignal.timeout(timeout) })).json();
  } catch (error) {
    throw error.status ? error : new Error(unreached);
  }
}

export const get = (path) => call(path, {}, say("tyba web is out of reach."));

export const post = (path, body = {}) =>
  call(path, { method: "POST", body: JSON.stringify(body) }, say("tyba web did not reply, so this may or may not have arrived."));

export const sessionPath = (id) => `sessions/${encodeURIComponent(id)}`;

/** A request's path is also what tells it from every other. */
export const requestPath = ({ session, id }) => `${sessionPath(session)}/requests/${encodeURIComponent(id)}`;

let skew = 0;

/** The time on the server's clock. */
export const now = () => Date.now() + skew;

/** Follows the stream of events and reconnects whenever it is lost. It returns when the secret is refused. */
export async function follow(onEvent, onLost) {
  while (secret) {
    try {
      for await (const event of events()) {
        skew = Date.parse(event.now) - Date.now();
        onEvent(event);
      }
    } catch (error) {
      if (error.status === 401) return;
      console.debug(error);
    }
    onLost();
    await new Promise((resolve) => setTimeout(resolve, retryTime));
  }
}

async function* events() {
  const line = new AbortController();
  const hangUpLater = () => setTimeout(() => line.abort(), timeout);
  let timer = hangUpLater();
  try {
    const reader = (await request("events", { signal: line.signal })).body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
      clearTimeout(timer);
      timer = hangUpLater();
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop();
      yield* lines.map((text) => JSON.parse(text));
    }
  } finally {
    clearTimeout(timer);
    line.abort();
  }
}
