// Ticking rows, and folding branches of a tree.

import { on } from "./events.js";

/** Says how many rows a bulk action would take. It needs at least one. */
export function refreshTables() {
  const all = document.querySelector("form[data-bulk] [name=all]:checked") !== null;
  const ticked = document.querySelectorAll("input[form=bulk]:checked").length;
  for (const button of document.querySelectorAll("form[data-bulk] button")) button.toggleAttribute("disabled", !all && ticked === 0);
  document.querySelector("[data-ticked]")?.replaceChildren(all ? "All" : `${ticked} ticked`);
  document.querySelector("form[data-bulk]")?.classList.toggle("idle", !all && ticked === 0);
}

/** @param {HTMLInputElement} box */
function follow(box) {
  // Leaving a row out means that not all are wanted.
  if (!box.checked) Object.assign(document.querySelector("form[data-bulk] [name=all]") ?? {}, { checked: false });
  refreshTables();
}

on("change", "input[form=bulk], form[data-bulk] [name=all]", HTMLInputElement, follow);

// A menu closes when another place is clicked, and on Escape.
document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll("details.drop[open]")) {
    if (event.target instanceof Element && !menu.contains(event.target) && !event.target.closest(".picker, dialog")) menu.removeAttribute("open");
  }
});
on("keydown", "details.drop[open]", HTMLDetailsElement, (menu, event) => {
  if (event.key !== "Escape") return;
  menu.open = false;
  menu.querySelector("summary")?.focus();
});

on("change", "input[data-all]", HTMLInputElement, (all) => {
  for (const box of document.getElementsByName(all.dataset.all ?? "")) Object.assign(box, { checked: all.checked });
  follow(all);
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

on("input", "[data-view-name]", HTMLInputElement, (input) => {
  const same = (/** @type {Element} */ view) => view.textContent?.toLowerCase() === input.value.trim().toLowerCase();
  const taken = [...(input.closest(".panel")?.querySelectorAll("a") ?? [])].some(same);
  input.form?.setAttribute("data-confirm", taken ? `Replace the view ${input.value} for everyone?` : "");
});
