// Search as you type, for fields that take the key of an item, or with `data-many` several.

import { element, on } from "./events.js";

/** @typedef {{key: string, title: string, kind: string}} Suggestion */

const TITLES_SHOWN = 100;
const list = element("ul", { className: "picker", id: "picker", role: "listbox", ariaLabel: "Suggestions", hidden: true });
document.body.append(list);
/** @type {HTMLInputElement | undefined} */
let field;
/** @type {AbortController | undefined} */
let asking;

/**
 * @param {HTMLInputElement} input
 * @returns {{chosen: string[], words: string}}
 */
function parse(input) {
  const parts = "many" in input.dataset ? input.value.split(",").map((part) => part.trim()) : [input.value.trim()];
  return { words: parts.pop() ?? "", chosen: parts.filter(Boolean) };
}

/**
 * @param {string} path within the project
 * @param {AbortSignal} [signal]
 * @returns {Promise<object>} empty if there was no answer
 */
function ask(path, signal) {
  return fetch(`${document.body.dataset.base}/${path}`, { signal }).then((response) => response.json()).catch(() => ({}));
}

/**
 * @param {Suggestion} item
 * @param {Partial<HTMLLIElement>} properties
 * @returns {HTMLLIElement}
 */
function line({ key, title, kind }, properties) {
  const sort = properties.role && !field?.dataset.pick ? [element("small", {}, ` ${kind.replace("_", " ")}`)] : [];
  return element("li", properties, element("span", { className: "key" }, key), title.slice(0, 200), ...sort);
}

/** @param {HTMLInputElement} input */
async function suggest(input) {
  asking?.abort();
  asking = new AbortController();
  const { chosen, words } = parse(input);
  const query = new URLSearchParams({ q: words, kind: input.dataset.pick ?? "", limit: String(Math.min(12 + chosen.length, 1000)) });
  /** @type {{items?: Suggestion[]}} */
  const found = await ask(`suggestions?${query}`, asking.signal);
  if (found.items && document.activeElement === input) {
    show(input, found.items.filter(({ key }) => !chosen.includes(key)));
  }
}

/**
 * @param {HTMLInputElement} input
 * @param {Suggestion[]} suggestions
 */
function show(input, suggestions) {
  field = input;
  list.replaceChildren(...suggestions.map((item, index) => line(item, { role: "option", id: `option-${index}` })));
  const box = input.getBoundingClientRect();
  const width = Math.min(Math.max(box.width, "go" in input.dataset ? 560 : 300), document.documentElement.clientWidth - 16);
  const left = Math.max(0, Math.min(box.left, document.documentElement.clientWidth - width - 8));
  Object.assign(list.style, { left: `${left + scrollX}px`, top: `${box.bottom + scrollY}px`, width: `${width}px` });
  list.hidden = suggestions.length === 0;
  Object.assign(input, { role: "combobox", ariaExpanded: String(!list.hidden) });
  input.setAttribute("aria-controls", list.id);
  // Enter takes the best match for what was typed, but sends the form if nothing was.
  select(parse(input).words ? list.firstElementChild : null);
}

/** @param {Element | null | undefined} option */
function select(option) {
  for (const other of list.children) other.ariaSelected = String(other === option);
  field?.setAttribute("aria-activedescendant", option?.id ?? "");
  option?.scrollIntoView({ block: "nearest" });
}

function close() {
  asking?.abort();
  list.hidden = true;
  if (field) field.ariaExpanded = "false";
}

/** @param {Element} option */
function choose(option) {
  if (!field) return;
  const key = option.querySelector(".key")?.textContent ?? "";
  field.value = "many" in field.dataset ? [...parse(field).chosen, key, ""].join(", ") : key;
  field.form?.dispatchEvent(new Event("input", { bubbles: true }));
  close();
  if ("go" in field.dataset) field.form?.requestSubmit();
  else showTitles(field);
}

/**
 * Lists what the keys in a labelled field name, below it.
 * @param {HTMLInputElement} input
 */
async function showTitles(input) {
  const label = input.closest("label");
  const value = input.value;
  const query = new URLSearchParams({ keys: value.split(",", TITLES_SHOWN).join(",") });
  const found = label && value ? await ask(`titles?${query}`) : [];
  if (!Array.isArray(found) || input.value !== value) return;
  label?.querySelector(".chosen")?.remove();
  if (found.length > 0) input.after(element("ul", { className: "chosen" }, ...found.map((item) => line(item, {}))));
}

export function showAllTitles() {
  for (const input of document.querySelectorAll("input[data-pick]")) {
    if (input instanceof HTMLInputElement) showTitles(input);
  }
}

document.addEventListener("filled", showAllTitles);
on("change", "input[data-pick]", HTMLInputElement, showTitles);
on("input", "input[data-pick]", HTMLInputElement, (input) => {
  // Enter must not take what was offered for the words before.
  select(null);
  suggest(input);
});
on("click", "input[data-pick]", HTMLInputElement, suggest);
on("focusout", "input[data-pick]", HTMLInputElement, close);

on("mousedown", ".picker", HTMLElement, (_, event) => {
  event.preventDefault();
  const option = event.target instanceof Element && event.target.closest("li");
  if (option) choose(option);
});

on("keydown", "input[data-pick]", HTMLInputElement, (input, event) => {
  const selected = list.hidden ? null : list.querySelector("[aria-selected=true]");
  if (event.key === "ArrowDown" && list.hidden) suggest(input);
  else if (event.key === "ArrowDown") select(selected?.nextElementSibling ?? list.firstElementChild);
  else if (event.key === "ArrowUp") select(selected?.previousElementSibling ?? list.lastElementChild);
  else if (event.key === "Enter" && selected) choose(selected);
  else return;
  event.preventDefault();
});
