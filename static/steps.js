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
 * @param {HTMLInputElement} input a measurement
 * @returns {boolean}
 */
function isBeyondLimits({ value, dataset: { min, max } }) {
  return value !== "" && (Number(value) < Number(min || "-Infinity") || Number(value) > Number(max || "Infinity"));
}

/**
 * What the server will make of it, so that the runner can say so at once and without a network.
 * @param {HTMLFormElement} form
 * @param {string} given
 * @returns {string}
 */
export function outcomeOf(form, given) {
  const marked = [...form.querySelectorAll("select")].map((select) => select.value);
  const measured = [...form.querySelectorAll("input")].some((input) => "min" in input.dataset && isBeyondLimits(input)) ? "failed" : "";
  const worse = ["failed", "blocked"].find((outcome) => [given, measured, ...marked].includes(outcome));
  return worse ?? (marked.length > 0 && marked.every((outcome) => outcome === "skipped") ? "skipped" : given);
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

on("input", ".steps input[data-min]", HTMLInputElement, (input) => {
  mark(input.closest("li"), input.value && (isBeyondLimits(input) ? "failed" : "passed"));
});

on("keydown", ".steps input[data-min]", HTMLInputElement, (input, event) => event.key === "Enter" && input.blur());
