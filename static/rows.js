// Tables of rows in a form, such as a case's steps. There is always an empty row at the end.

import { on } from "./events.js";

/** @param {Element} table */
export function addRow(table) {
  const last = table.querySelector("tbody tr:last-child");
  const row = last?.cloneNode(true);
  if (!(row instanceof Element)) return;
  for (const control of row.querySelectorAll("input, textarea, select")) Object.assign(control, { value: "" });
  last?.after(row);
}

on("input", "table[data-rows] tbody tr:last-child", HTMLTableRowElement, (row) => {
  const table = row.closest("table");
  if (table) addRow(table);
});

/**
 * @param {HTMLElement} control one in the row, which keeps the focus if the row stays
 * @param {string | undefined} action
 */
function edit(control, action) {
  const row = control.closest("tr");
  const table = control.closest("table");
  const next = row?.nextElementSibling;
  if (!row || !table || !next) return;
  const written = [...row.querySelectorAll("textarea")].some((cell) => cell.value.trim());
  if (action === "up") row.previousElementSibling?.before(row);
  if (action === "down" && next.nextElementSibling) next.after(row);
  control.focus();
  if (action === "add") {
    addRow(table);
    const added = table.querySelector("tbody tr:last-child");
    if (added) row.after(added);
    controlsOf(added)[0]?.focus();
  }
  if (action === "remove" && (!written || confirm("Remove this row, with its text?"))) {
    row.remove();
    controlsOf(next)[0]?.focus();
  }
  table.closest("form")?.dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * @param {Element | null | undefined} row
 * @returns {HTMLInputElement[]}
 */
function controlsOf(row) {
  return /** @type {HTMLInputElement[]} */ ([...(row?.querySelectorAll("input, textarea, select") ?? [])]);
}

on("click", "[data-row]", HTMLElement, (button) => edit(button, button.dataset.row));

on("keydown", "table[data-rows] :is(input, textarea)", HTMLElement, (control, event) => {
  const action = new Map([["ArrowUp", "up"], ["ArrowDown", "down"], ["Enter", "add"], ["Delete", "remove"]]).get(event.key);
  if (!event.altKey || !action) return;
  event.preventDefault();
  edit(control, action);
});

// A spreadsheet puts tabs between cells, and quotes round a cell of several lines. Pasted rows go in as new ones.
on("paste", "table[data-rows] :is(input, textarea)", HTMLElement, (control, event) => {
  const text = (event.clipboardData?.getData("text/plain") ?? "").replaceAll("\r\n", "\n").replace(/\n+$/, "");
  const table = control.closest("table");
  let row = /** @type {Element | null} */ (control.closest("tr"));
  if (!table || !(/^[^\t\n]+\t|"\t/m.test(text) || (text.includes("\n") && event.clipboardData?.getData("text/html").includes("<table")))) return;
  event.preventDefault();
  const first = controlsOf(row).findIndex((other) => other === control);
  /** @type {string[][]} */
  const lines = [[]];
  for (const [, quoted, plain, end] of `${text}\n`.matchAll(/(?:"((?:[^"]|"")*)"|([^\t\n]*))([\t\n])/g)) {
    lines.at(-1)?.push(quoted?.replaceAll('""', '"') ?? plain);
    if (end === "\n") lines.push([]);
  }
  for (const cells of lines.filter((line) => line.some(Boolean))) {
    if (!row?.nextElementSibling) addRow(table);
    if (controlsOf(row).slice(first).some((cell) => cell.value)) {
      addRow(table);
      const added = table.querySelector("tbody tr:last-child");
      if (added) row?.after(added);
      row = added;
    }
    const controls = controlsOf(row).slice(first);
    controls.forEach((cell, index) => (cell.value = cells[index] ?? ""));
    const extras = table.closest("fieldset")?.querySelector(".extras");
    if (extras instanceof HTMLInputElement && cells.slice(2 - first).some(Boolean)) extras.checked = true;
  }
  table.closest("form")?.dispatchEvent(new Event("input", { bubbles: true }));
});
