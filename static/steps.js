// The outcomes of a card's steps.

import { on } from "./events.js";

/**
 * @param {HTMLFormElement} form
 * @returns {HTMLInputElement | undefined} the first measurement that has no value
 */
export function unmeasured(form) {
  return [...form.querySelectorAll("input")].find((input) => "min" in input.dataset && input.value === "");
}

/**
 * @param {Element | null | undefined} step
 * @param {string} outcome
 */
function mark(step, outcome) {
  const select = step?.querySelector("select");
  if (!select) return;
  select.value = outcome;
  select.dispatchEvent(new Event("input", { bubbles: true }));
}

on("click", "[data-step]", HTMLElement, (button) => {
  const step = [...document.querySelectorAll(".steps > li")].find((one) => one.querySelector("select")?.value === "");
  const value = step?.querySelector("input[data-min]");
  step?.scrollIntoView({ block: "center" });
  if (value instanceof HTMLElement && button.dataset.step === "passed") return value.focus();
  mark(step, button.dataset.step ?? "");
  if (button.dataset.step === "failed") step?.querySelector("textarea")?.focus();
});

// The server judges the value too. This shows at once what it will say.
on("input", ".steps input[data-min]", HTMLInputElement, (input) => {
  const [value, min, max] = [input.value, input.dataset.min || "-Infinity", input.dataset.max || "Infinity"].map(Number);
  mark(input.closest("li"), input.value === "" ? "" : value >= min && value <= max ? "passed" : "failed");
});

on("keydown", ".steps input[data-min]", HTMLInputElement, (input, event) => event.key === "Enter" && input.blur());
