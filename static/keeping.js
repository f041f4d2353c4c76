// A review's page has many small forms, and sending one reloads it. This keeps what was typed in the others.

import { on } from "./events.js";

const FIELDS = "[data-keeping] :is(input:not([type=hidden], [data-pick]), select)";

/**
 * @param {Element} field
 * @returns {string} what it is kept under
 */
function name(field) {
  const form = field.closest("form");
  const owner = [...(form?.querySelectorAll("input[type=hidden]") ?? [])].map((hidden) => hidden.getAttribute("value"));
  return ["kept", document.body.dataset.user, location.pathname, ...owner, field.getAttribute("name") ?? field.parentElement?.textContent].join(" ");
}

on("input", FIELDS, HTMLElement, (field) => {
  if (field instanceof HTMLInputElement || field instanceof HTMLSelectElement) {
    sessionStorage.setItem(name(field), field.type === "checkbox" ? String(field.matches(":checked")) : field.value);
  }
});

// A form is reset once it has been accepted. The next finding is often about the same section, so that stays.
on("reset", "[data-keeping] form", HTMLFormElement, (form) => {
  for (const field of form.querySelectorAll("input, select:not([name=anchor])")) sessionStorage.removeItem(name(field));
  if (form.elements.namedItem("anchor")) sessionStorage.setItem("noting", "true");
});

for (const field of document.querySelectorAll(FIELDS)) {
  const kept = sessionStorage.getItem(name(field));
  if (kept === null) continue;
  if (field instanceof HTMLInputElement && field.type === "checkbox") field.checked = kept === "true";
  else if (field instanceof HTMLInputElement || field instanceof HTMLSelectElement) field.value = kept;
}

const next = document.querySelector("[data-keeping] form:has([name=anchor]) [name=text]");
if (sessionStorage.getItem("noting") && next instanceof HTMLElement) next.focus();
sessionStorage.removeItem("noting");
