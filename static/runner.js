// Goes through a run without leaving the page. The next cards are fetched ahead, so that a key moves on at once,
// with or without a network.

import { forgetDraft, keepDraft, restoreDrafts } from "./drafts.js";
import { element, fetchMarkup, on } from "./events.js";
import { showProblem } from "./forms.js";
import { refresh } from "./live.js";
import { enqueue, entries, field, flush, stored } from "./outbox.js";
import { outcomeOf, unmeasured } from "./steps.js";
import { localizeTimes } from "./times.js";
import { elapsed, restartTimer } from "./timers.js";

const AHEAD = 25;
/** @type {Map<string, Promise<HTMLElement | undefined>>} */
const cards = new Map();
/** What this page has recorded, for undoing. @type {import("./outbox.js").Entry[]} */
const recorded = [];
/** The marks that the list may not show yet, by line. @type {Map<string, {outcome: string, until: number}>} */
const marks = new Map();
/** How the server last said that each line stands. @type {Map<string, string>} */
const standings = new Map();
let open = "";

const runner = () => document.querySelector("[data-runner]")?.getAttribute("data-runner") ?? "";
const links = () => [...document.querySelectorAll("a[data-line]")].map((link) => ({ link, line: link.getAttribute("data-line") ?? "" }));

const isBad = (/** @type {import("./outbox.js").Entry} */ entry) => ["failed", "blocked"].includes(field(entry, "outcome"));
/** Once a tester is at work on another case, the key for an incident is about that one. */
const releaseIncidentKey = () => document.querySelector("#last [data-key=i]")?.removeAttribute("data-key");

/** @returns {string[]} the lines with no result, from the open one on and then from the top */
function waiting() {
  const all = links();
  const place = all.findIndex(({ line }) => line === open);
  return [...all.slice(place + 1), ...all.slice(0, Math.max(place, 0))].filter(({ link }) => link.querySelector(".not_run")).map(({ line }) => line);
}

/**
 * @param {string} line
 * @returns {Promise<HTMLElement | undefined>}
 */
async function card(line) {
  const query = new URLSearchParams({ case: line, closed: document.querySelector("[data-runner]")?.getAttribute("data-closed") ?? "" });
  if (!cards.has(line)) cards.set(line, fetchMarkup(`${runner()}/card?${query}`));
  const found = await cards.get(line);
  if (!found) cards.delete(line);
  return found;
}

async function fetchAhead() {
  for (const line of [open, ...waiting().slice(0, AHEAD)]) if (line && !(await card(line))) return;
}

/**
 * Follows a change to a line's results. On the open card, what is being typed stays.
 * @param {string} line
 */
async function renew(line) {
  cards.delete(line);
  const fresh = line === open && (await card(line))?.querySelector("[data-recorded]");
  if (fresh && line === open) document.querySelector("[data-recorded]")?.replaceWith(fresh.cloneNode(true));
  localizeTimes();
}

function noteStandings() {
  for (const { link, line } of links()) {
    const standing = link.querySelector(".mark")?.className ?? "";
    if ((standings.get(line) ?? standing) !== standing) renew(line);
    standings.set(line, standing);
  }
}

function markList() {
  for (const [, entry] of entries().filter(([, { url, refusal }]) => url.startsWith(`${runner()}/`) && !refusal)) {
    marks.set(entry.line, { outcome: field(entry, "outcome") || "not_run", until: Date.now() + 1000 });
  }
  for (const { link, line } of links()) {
    const mark = marks.get(line);
    const sign = link.querySelector(".mark");
    if (mark && sign && mark.until > Date.now()) Object.assign(sign, { className: `status mark ${mark.outcome}`, ariaLabel: mark.outcome.replace("_", " ") });
    link.ariaCurrent = line === open ? "true" : null;
  }
}

/** @param {string} line or none, when all are done */
async function show(line) {
  open = line;
  // Until the next card is there, a key must not record this one again.
  document.querySelector("[data-card]")?.remove();
  const address = new URL(location.href);
  address.searchParams.set("case", line);
  history.replaceState(null, "", address);
  markList();
  const found = line ? await card(line) : undefined;
  if (open !== line) return;
  document.querySelector("[data-card]")?.remove();
  const finished = document.getElementById("finished");
  const missing = element("p", { className: "notice" }, `${line} cannot be opened without the server. Choose it again once that is back.`);
  missing.dataset.card = "";
  if (line) finished?.before(found?.querySelector("[data-card]")?.cloneNode(true) ?? missing);
  finished?.toggleAttribute("hidden", line !== "");
  restoreDrafts();
  localizeTimes();
  restartTimer();
  const [list, current] = [document.getElementById("lines"), document.querySelector("[data-line][aria-current]")];
  if (current instanceof HTMLElement) list?.scrollTo(0, current.offsetTop - list.clientHeight / 2);
  if ((document.getElementById("case")?.getBoundingClientRect().top ?? 0) < 0) document.getElementById("case")?.scrollIntoView();
  fetchAhead();
}

/** @param {string} [resolved] the key of an incident that a failure would bring back */
function showLast(resolved) {
  const last = recorded.at(-1);
  const button = (/** @type {string} */ words, /** @type {string} */ key, /** @type {() => void} */ onclick) => {
    const made = element("button", { type: "button", className: "quiet", onclick }, element("kbd", {}, key.toUpperCase()), ` ${words}`);
    made.dataset.key = key;
    return made;
  };
  const bar = document.getElementById("last");
  bar?.toggleAttribute("hidden", !last);
  if (!last) return;
  bar?.replaceChildren(element("span", { className: "grow" }, last.label), button("Undo", "u", undo));
  if (isBad(last)) bar?.append(button(resolved ? `Reopen ${resolved}?` : "Raise its incident", "i", () => raise(last)));
}

/** @param {import("./outbox.js").Entry} entry */
async function raise(entry) {
  await flush();
  const result = stored.get(field(entry, "token"));
  if (result) location.assign(`${result}/incident`);
  else document.querySelector("#last .grow")?.replaceChildren(`${entry.label}. Its incident can be raised once it has been sent.`);
}

/** @param {import("./outbox.js").Entry} entry */
async function send(entry) {
  await enqueue(entry);
  if (entries().length === 0) renew(entry.line);
}

function undo() {
  const last = recorded.pop();
  if (!last) return;
  send({ url: `${runner()}/undo`, fields: [["token", field(last, "token")]], label: `undoing ${last.label}`, line: last.line });
  keepDraft(last.url, last.line, last.fields);
  showLast();
  show(last.line);
}

on("submit", "form[data-result]", HTMLFormElement, (form, event) => {
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  const data = new FormData(form, event.submitter);
  data.set("outcome", outcomeOf(form, String(data.get("outcome"))));
  const lacking = data.get("outcome") === "passed" && unmeasured(form);
  if (lacking) {
    showProblem(form, { detail: "A pass needs the measured value." });
    lacking.focus();
    return;
  }
  data.set("token", crypto.getRandomValues(new BigUint64Array(2)).join("-"));
  data.set("duration_ms", String(elapsed()));
  const line = open;
  const knowsOfFailure = form.querySelector("[data-recorded=bad]") || recorded.some((own) => own.line === line && isBad(own));
  if (!knowsOfFailure) data.set("keep_failure", "true");

  const resolved = form.closest("[data-card]")?.getAttribute("data-resolved") ?? "";
  const entry = { url: `${runner()}/results`, fields: fieldsOf(data), label: `${line} ${data.get("outcome")}`, line };
  send(entry);
  recorded.push(entry);
  forgetDraft(form);
  markList();
  show(waiting()[0] ?? "").then(() => (event.submitter?.hasAttribute("data-raise") ? raise(entry) : undefined));
  showLast(resolved);
});

/**
 * @param {FormData} data
 * @returns {[string, string][]}
 */
function fieldsOf(data) {
  return [...data].map(([name, value]) => [name, String(value)]);
}

on("input", "form[data-result]", HTMLFormElement, releaseIncidentKey);

// The second half of a double click would land on the next case.
on("click", ".outcomes button", HTMLElement, (_, event) => event.detail > 1 && event.preventDefault());

on("click", "a[data-line]", HTMLElement, (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  releaseIncidentKey();
  show(link.dataset.line ?? "");
});

on("click", "[data-move]", HTMLElement, async (button) => {
  const all = links();
  const next = all[all.findIndex(({ line }) => line === open) + Number(button.dataset.move)];
  releaseIncidentKey();
  if (next) await show(next.line);
  if (document.querySelector("#lines > p")) refresh(true);
});

document.addEventListener("refreshed", () => {
  noteStandings();
  markList();
  // The list may have been filtered, cut short, or added to.
  if (runner() && !open && waiting().length > 0) show(waiting()[0] ?? "");
});

export function startRunner() {
  if (!runner()) return;
  open = document.querySelector("[data-card]")?.getAttribute("data-card") ?? "";
  noteStandings();
  markList();
  restartTimer();
  fetchAhead();
}
