// What the runner has recorded but the server has not confirmed. Entries stay in this browser, through a lost
// network, an expired sign-in or a closed tab. Each carries a token, so that sending it twice stores it once.

import { element } from "./events.js";
import { plainly, post } from "./forms.js";

/** @typedef {{url: string, fields: [string, string][], label: string, line: string, refusal?: string, fault?: string}} Entry */

const RETRY_MS = 2000;
const PREFIX = `outbox:${document.body.dataset.user}:`;
const notice = element("div", { className: "notice outbox", role: "status", hidden: true });
/** Where the server stored each result, by its token. @type {Map<string, string>} */
export const stored = new Map();
let sending = Promise.resolve();
let obstacle = "";
let count = 0;

/** @returns {[string, Entry][]} oldest first, each with its key */
export function entries() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  return keys.sort().map((key) => [key, JSON.parse(localStorage.getItem(key) ?? "{}")]);
}

/**
 * @param {Entry} entry
 * @param {string} name
 * @returns {string}
 */
export function field(entry, name) {
  return entry.fields.find((pair) => pair[0] === name)?.[1] ?? "";
}

/**
 * @param {Entry} entry
 * @returns {Promise<void>} once there has been one try at sending it
 */
export function enqueue(entry) {
  localStorage.setItem(`${PREFIX}${Date.now()}:${String(++count).padStart(6, "0")}:${field(entry, "token")}`, JSON.stringify(entry));
  return flush();
}

/** @returns {Promise<void>} */
export function flush() {
  sending = sending.then(sendAll).finally(show);
  return sending;
}

async function sendAll() {
  obstacle = "";
  for (const [key, entry] of entries().filter(([, { refusal }]) => !refusal)) {
    const response = await post(entry.url, new URLSearchParams(entry.fields), AbortSignal.timeout(15_000)).catch(() => undefined);
    if (response?.ok) {
      stored.set(field(entry, "token"), response.headers.get("Location") ?? "");
      localStorage.removeItem(key);
      document.dispatchEvent(new Event("sent"));
      continue;
    }
    /** @type {import("./forms.js").Problem | undefined} */
    const problem = await response?.json().catch(() => undefined);
    if (!response || !problem?.detail || response.status === 401 || response.status === 429 || response.status >= 500) {
      obstacle = response?.status === 401 ? "You are signed out: sign in again in another tab." : "The server cannot be reached.";
      return;
    }
    localStorage.setItem(key, JSON.stringify({ ...entry, refusal: plainly(problem), fault: problem.field }));
  }
}

function show() {
  const all = entries();
  const waiting = all.filter(([, entry]) => !entry.refusal).length;
  const lines = all.filter(([, entry]) => entry.refusal).map(([key, entry]) => refused(key, entry));
  if (obstacle) lines.unshift(element("p", {}, `${obstacle} ${waiting === 1 ? "1 entry is" : `${waiting} entries are`} kept here, and will be sent.`));
  // Replacing the same words would take the focus away, and have them read out again.
  if (lines.map((line) => line.textContent).join("") !== notice.textContent) notice.replaceChildren(...lines);
  notice.hidden = lines.length === 0;
  document.querySelector("main")?.prepend(...(notice.isConnected ? [] : [notice]));
}

/**
 * @param {string} key
 * @param {Entry} entry
 * @returns {HTMLParagraphElement}
 */
function refused(key, entry) {
  const isClash = entry.fault === "keep_failure";
  const fields = entry.fields.filter(([name]) => !isClash || name !== entry.fault);
  const settle = (/** @type {boolean} */ again) => () => {
    if (again) localStorage.setItem(key, JSON.stringify({ ...entry, fields, refusal: undefined }));
    else localStorage.removeItem(key);
    flush().then(() => document.dispatchEvent(new Event("sent")));
  };
  const typed = entry.fields.filter(([name, value]) => value && ["comment", "steps.actual", "steps.value"].includes(name)).map(([, value]) => value);
  return element(
    "p",
    { className: "actions" },
    element("span", { className: "grow" }, `Not recorded: ${entry.label}. ${entry.refusal} ${typed.length > 0 ? `You wrote: ${typed.join(" / ")}` : ""}`),
    element("button", { type: "button", onclick: settle(true) }, isClash ? "Replace that result" : "Try again"),
    element("button", { type: "button", className: "quiet", onclick: settle(false) }, "Discard it"),
  );
}

export function startOutbox() {
  if (entries().length > 0) flush();
  addEventListener("online", flush);
  setInterval(() => obstacle && flush(), RETRY_MS);
}
