// Ticking rows, and folding branches of a tree.

import { on } from "./events.js";

/** A bulk action needs at least one ticked row. */
export function refreshTables() {
  const anyTicked = document.querySelector("input[form=bulk]:checked") !== null;
  for (const button of document.querySelectorAll("form[data-bulk] button")) button.toggleAttribute("disabled", !anyTicked);
}

on("change", "input[form=bulk]", HTMLInputElement, refreshTables);

on("change", "input[data-all]", HTMLInputElement, (all) => {
  for (const box of document.getElementsByName(all.dataset.all ?? "")) Object.assign(box, { checked: all.checked });
  refreshTables();
});

on("click", "[data-fold]", HTMLElement, (button) => {
  button.ariaExpanded = String(button.ariaExpanded !== "true");
  let foldedDepth = Infinity;
  for (const branch of button.closest("table")?.tBodies ?? []) {
    const depth = Number(branch.dataset.depth);
    branch.hidden = depth > foldedDepth;
    if (!branch.hidden) foldedDepth = branch.querySelector("[aria-expanded=false]") ? depth : Infinity;
  }
});
