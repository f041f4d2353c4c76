// Sends forms without leaving the page, so that a refusal stands beside its field and what was
// typed stays where it is.

import { forgetDraft } from "./drafts.js";
import { element, on } from "./events.js";
import { ask } from "./why.js";

/** @typedef {{detail: string, field?: string}} Problem */

on("submit", "form[method=post]:not([data-result], [data-quick])", HTMLFormElement, async (form, event) => {
  event.preventDefault();
  const button = event.submitter;
  const question = button?.dataset.confirm ?? form.dataset.confirm;
  if (form.ariaBusy === "true" || (question && !confirm(question))) return;
  const data = new FormData(form, button);
  if (button?.dataset.why) {
    const reason = await ask(button.dataset.why, button.textContent ?? "");
    if (reason === null) return;
    data.set("reason", reason);
  }
  form.ariaBusy = "true";
  let leaving = false;
  try {
    leaving = await answer(form, await send(form, button, data));
  } catch {
    showProblem(form, { detail: "The server did not answer. Your text is still here: try again." });
  }
  // While the next page loads, a second key press must not send this form again.
  if (!leaving) form.ariaBusy = "false";
});

addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = "false";
});

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 * @param {FormData} data
 * @returns {Promise<Response>}
 */
function send(form, button, data) {
  const pairs = [...data].map(([name, value]) => [name, String(value)]);
  const address = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? location.href;
  return post(address, form.enctype === "multipart/form-data" ? data : new URLSearchParams(pairs));
}

/**
 * The server then gives a refusal as JSON, and says where a redirect leads without following it.
 * @param {string} address
 * @param {BodyInit} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<Response>}
 */
export function post(address, body, signal) {
  return fetch(address, { method: "POST", headers: { "Casebook-Form": "true" }, body, signal });
}

/**
 * Sends fields as if from a form at the top of the page.
 * @param {string} action
 * @param {string[][]} fields
 */
export function act(action, fields) {
  document.getElementById("acting")?.remove();
  const form = element("form", { method: "post", action, id: "acting" }, ...fields.map(([name, value]) => element("input", { type: "hidden", name, value })));
  document.querySelector("main")?.prepend(form);
  form.requestSubmit();
}

/**
 * @param {HTMLFormElement} form
 * @param {Response} response
 * @returns {Promise<boolean>} whether the browser is now leaving the page
 */
async function answer(form, response) {
  const next = response.headers.get("Location");
  if (response.ok) forgetDraft(form);
  if (next && "stay" in form.dataset) {
    form.reset();
    document.dispatchEvent(new Event("sent"));
    return false;
  }
  if (next) {
    const staying = next === location.pathname + location.search;
    if (staying) {
      form.reset();
      location.reload();
    } else {
      location.assign(next);
    }
    return true;
  }
  if (response.headers.get("Content-Type")?.startsWith("text/html")) {
    const main = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
    if (!main) throw new Error("not one of our pages");
    forgetDraft(form);
    document.querySelector("main")?.replaceWith(main);
    document.dispatchEvent(new Event("replaced"));
    // A form that came back with a conflict still holds unsaved text.
    if (!response.ok) main.querySelector("form[data-draft]")?.dispatchEvent(new Event("input", { bubbles: true }));
    main.querySelector("[role=alert], [role=status]")?.scrollIntoView({ block: "center" });
  } else {
    showProblem(form, await response.json());
  }
  return false;
}

/**
 * @param {Problem} problem
 * @returns {string} without the name of its field, unless that says in which row it is
 */
export function plainly({ detail, field }) {
  return field?.includes("[") ? detail : detail.replace(`${field}: `, "");
}

/**
 * @param {HTMLFormElement} form
 * @param {Problem} problem
 */
export function showProblem(form, { detail, field }) {
  for (const old of form.querySelectorAll(".problem")) old.remove();
  for (const old of form.querySelectorAll("[aria-invalid]")) old.ariaInvalid = null;
  const control = form.elements.namedItem(field?.replace(/\[.*/, "") ?? "");
  const message = element("p", { className: "problem", role: "alert" }, plainly({ detail, field }));
  if (control instanceof HTMLElement && control.getAttribute("type") !== "hidden") {
    control.closest("details")?.setAttribute("open", "");
    control.ariaInvalid = "true";
    control.focus();
    const inRow = control.closest(".row");
    if (inRow) inRow.append(message);
    else control.after(message);
  } else {
    (form.querySelector(".footer") ?? form).append(message);
  }
  message.scrollIntoView({ block: "nearest" });
}

on("change", "form[data-instant]", HTMLFormElement, (form, event) => {
  // A time is sent once it is whole, when its field is left.
  if (!(event.target instanceof HTMLInputElement && event.target.type === "datetime-local")) form.requestSubmit();
});

on("submit", "form:not([method])", HTMLFormElement, (form, event) => {
  event.preventDefault();
  const given = [...new FormData(form)].filter(([, value]) => value !== "");
  const address = new URL(form.action);
  address.search = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
  location.assign(address);
});

// Enter in a field presses a form's first button, which in the runner would record a pass.
on("keydown", "form[data-no-default] input:not([type=file])", HTMLInputElement, (_, event) => {
  if (event.key === "Enter") event.preventDefault();
});

// Where decimals follow a point, a number field drops a comma without a word, so that 1,5 would become 15.
on("beforeinput", "input[type=number]", HTMLInputElement, (input, event) => {
  if (event.data?.includes(",") && !(1.5).toLocaleString().includes(",")) {
    input.setCustomValidity("Type it again with no comma. Decimals follow a point.");
    input.reportValidity();
  } else if (event.inputType.startsWith("delete")) {
    input.setCustomValidity("");
  }
});
