// Shows what the server makes of a form while it is being typed: a model's cases, or a requirement's vague words.

import { on } from "./events.js";
import { post } from "./forms.js";

const PAUSE_MS = 300;
let timer = 0;
let asking = false;
let again = false;

/**
 * One request at a time, so that a slow model does not queue up a calculation for each key.
 * @param {HTMLFormElement} form
 */
async function refresh(form) {
  again = asking;
  if (asking) return;
  asking = true;
  const preview = document.getElementById("preview");
  preview?.setAttribute("aria-busy", "true");
  try {
    const pairs = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
    const response = await post(form.dataset.preview ?? "", new URLSearchParams(pairs));
    const markup = response.ok ? await response.text() : "";
    if (!again) preview?.replaceChildren(...new DOMParser().parseFromString(markup, "text/html").body.childNodes);
    if (!response.ok) preview?.replaceChildren((await response.json()).detail);
  } catch {
    preview?.replaceChildren("The server did not answer, so there is no preview.");
  }
  asking = false;
  preview?.removeAttribute("aria-busy");
  if (again) refresh(form);
}

on("input", "form[data-preview]", HTMLFormElement, (form) => {
  clearTimeout(timer);
  timer = setTimeout(() => refresh(form), PAUSE_MS);
});

// A fault names its line, so the editor says which one the caret is on.
document.addEventListener("selectionchange", () => {
  const editor = document.activeElement;
  if (!(editor instanceof HTMLTextAreaElement && editor.matches(".code"))) return;
  document.getElementById("caret")?.replaceChildren(`Line ${editor.value.slice(0, editor.selectionStart).split("\n").length}`);
});
