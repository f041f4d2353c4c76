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

on("click", "[data-row]", HTMLElement, (button) => {
  const row = button.closest("tr");
  const form = button.closest("form");
  if (!row?.nextElementSibling) return;
  const written = [...row.querySelectorAll("textarea")].some((cell) => cell.value.trim());
  if (button.dataset.row === "up") row.previousElementSibling?.before(row);
  else if (!written || confirm("Remove this row, with its text?")) row.remove();
  button.focus();
  form?.dispatchEvent(new Event("input", { bubbles: true }));
});
