// Keeps what is typed into a form in this browser until it has been saved, in case the tab closes.

import { element, on } from "./events.js";
import { addRow } from "./rows.js";

const KEPT_FOR_MS = 14 * 24 * 60 * 60 * 1000;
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
  localStorage.setItem(storageKey(form), JSON.stringify({ savedAt: Date.now(), fields }));
});

on("click", "form [data-discard]", HTMLElement, (link) => {
  const form = link.closest("form");
  if (form) forgetDraft(form);
});

on("submit", "form[action='/sign-out']", HTMLFormElement, () => localStorage.clear());

/** Offers each form's draft. It is not put in unasked, since the form may have been opened for something else. */
export function restoreDrafts() {
  for (const form of document.querySelectorAll("form[data-draft]")) {
    if (!(form instanceof HTMLFormElement)) continue;
    /** @type {Draft | null} */
    const draft = JSON.parse(localStorage.getItem(storageKey(form)) ?? "null");
    if (!draft || Date.now() - draft.savedAt > KEPT_FOR_MS) continue;
    const restore = element("button", { type: "button" }, "Restore it");
    const discard = element("button", { type: "button", className: "quiet" }, "Discard it");
    const offer = element("p", { className: "notice actions" }, "You typed something here that was not saved.", restore, discard);
    restore.addEventListener("click", () => fill(form, draft));
    discard.addEventListener("click", () => forgetDraft(form));
    for (const button of [restore, discard]) button.addEventListener("click", () => offer.remove());
    form.before(offer);
  }
}

/**
 * Hidden fields are filled too, so that a draft of an older revision meets its conflict.
 * @param {HTMLFormElement} form
 * @param {Draft} draft
 */
function fill(form, { fields }) {
  const valuesOf = (/** @type {string} */ name) => fields.filter((field) => field[0] === name).map((field) => field[1]);
  for (const table of form.querySelectorAll("table[data-rows]")) {
    const wanted = valuesOf(table.querySelector("[name]")?.getAttribute("name") ?? "").length;
    while (table.querySelectorAll("tbody tr").length < wanted) addRow(table);
  }
  /** @type {Map<string, string[]>} */
  const remaining = new Map();
  for (const control of form.elements) {
    const isField = control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement || control instanceof HTMLSelectElement;
    if (!isField) continue;
    if (!remaining.has(control.name)) remaining.set(control.name, valuesOf(control.name));
    const value = remaining.get(control.name)?.shift() ?? "";
    if (control instanceof HTMLInputElement && control.type === "checkbox") control.checked = value !== "";
    else control.value = value;
    if (value) control.closest("details")?.setAttribute("open", "");
  }
}
