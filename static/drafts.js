// Keeps what is typed into a form in this browser until it has been saved, in case the tab closes.

import { element, on } from "./events.js";
import { addRow } from "./rows.js";

const KEPT_FOR_MS = 14 * 24 * 60 * 60 * 1000;
const OFFERED = 3;
const PREFIX = "draft:";

/** @typedef {{savedAt: number, fields: [string, string][]}} Draft */

/**
 * @param {HTMLFormElement} form
 * @returns {string}
 */
function storageKey(form) {
  return `${PREFIX}${form.getAttribute("action")}:${form.dataset.draft}`;
}

/** @param {HTMLFormElement} form */
export function forgetDraft(form) {
  localStorage.removeItem(storageKey(form));
}

on("input", "form[data-draft]", HTMLFormElement, (form) => {
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
  keepDraft(form.getAttribute("action") ?? "", form.dataset.draft ?? "", fields);
});

/**
 * @param {string} action the form's
 * @param {string} name its `data-draft`
 * @param {string[][]} fields
 */
export function keepDraft(action, name, fields) {
  localStorage.setItem(`${PREFIX}${action}:${name}`, JSON.stringify({ savedAt: Date.now(), fields }));
}

on("click", "form [data-discard]", HTMLElement, (link) => {
  const form = link.closest("form");
  if (form) forgetDraft(form);
});

on("submit", "form[action='/sign-out']", HTMLFormElement, () => {
  for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
});

/**
 * A form with `data-restore` gets its text back at once. Any other may have been opened for
 * something else, so its draft is offered, and set aside where new typing cannot replace it.
 */
export function restoreDrafts() {
  for (const form of document.querySelectorAll("form[data-draft]")) {
    if (!(form instanceof HTMLFormElement)) continue;
    const latest = read(storageKey(form));
    if ("restore" in form.dataset) {
      if (latest) fill(form, latest, "textarea, select, input:not([type=hidden], [type=file]), [name='steps.value']");
      continue;
    }
    const asideKey = `${storageKey(form)}:aside`;
    const drafts = [...JSON.parse(localStorage.getItem(asideKey) ?? "[]"), latest].filter(isRecent).slice(-OFFERED);
    const keep = () => localStorage.setItem(asideKey, JSON.stringify(drafts));
    if (drafts.length > 0) keep();
    forgetDraft(form);
    for (const draft of drafts) {
      offer(form, draft, () => {
        drafts.splice(drafts.indexOf(draft), 1);
        keep();
      });
    }
  }
}

/**
 * @param {string} key
 * @returns {Draft | undefined}
 */
function read(key) {
  return [JSON.parse(localStorage.getItem(key) ?? "null")].find(isRecent);
}

/**
 * @param {Draft | null | undefined} draft
 * @returns {draft is Draft}
 */
function isRecent(draft) {
  return Date.now() - (draft?.savedAt ?? 0) < KEPT_FOR_MS;
}

/**
 * @param {HTMLFormElement} form
 * @param {Draft} draft
 * @param {() => void} done called once it has been restored or discarded
 */
function offer(form, draft, done) {
  const title = draft.fields.find(([name]) => name === "title")?.[1].slice(0, 80);
  const restore = element("button", { type: "button" }, "Restore it");
  const discard = element("button", { type: "button", className: "quiet" }, "Discard it");
  const notice = element("p", { className: "notice actions" }, `You worked on ${title ? `“${title}”` : "something"} here, and did not save it.`, restore, discard);
  restore.addEventListener("click", () => {
    fill(form, draft, "textarea, input, select");
    form.dispatchEvent(new Event("input", { bubbles: true }));
    form.dispatchEvent(new Event("filled", { bubbles: true }));
  });
  for (const button of [restore, discard]) {
    button.addEventListener("click", () => {
      notice.remove();
      done();
    });
  }
  form.before(notice);
}

/**
 * With the hidden `revision` among `controls`, a draft of an older revision meets its conflict.
 * @param {HTMLFormElement} form
 * @param {Draft} draft
 * @param {string} controls a selector
 */
function fill(form, { fields }, controls) {
  const valuesOf = (/** @type {string} */ name) => fields.filter((field) => field[0] === name).map((field) => field[1]);
  for (const table of form.querySelectorAll("table[data-rows]")) {
    const wanted = valuesOf(table.querySelector("[name]")?.getAttribute("name") ?? "").length;
    while (table.querySelectorAll("tbody tr").length < wanted) addRow(table);
  }
  /** @type {Map<string, string[]>} */
  const remaining = new Map();
  for (const control of form.querySelectorAll(controls)) {
    const isField = control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement || control instanceof HTMLSelectElement;
    if (!isField) continue;
    if (!remaining.has(control.name)) remaining.set(control.name, valuesOf(control.name));
    const value = remaining.get(control.name)?.shift() ?? "";
    if (control instanceof HTMLInputElement && control.type === "checkbox") control.checked = valuesOf(control.name).includes(control.value);
    else control.value = value;
    if (value) control.closest("details")?.setAttribute("open", "");
  }
}
