// Dragging cases and folders onto a folder, and incidents across the board. Forms do the same by keyboard.

import { on } from "./events.js";
import { act } from "./forms.js";
import { ask } from "./why.js";

const base = document.body.dataset.base;
/** @type {DOMStringMap} */
let dragged = {};

on("dragstart", "[data-case], [data-folder], [data-incident]", HTMLElement, (source, event) => {
  dragged = source.dataset;
  event.dataTransfer?.setData("text/plain", dragged.case ?? dragged.folder ?? dragged.incident ?? "");
});
document.addEventListener("dragend", () => {
  dragged = {};
  document.querySelector(".target")?.classList.remove("target");
});

on("dragover", "[data-folder], [data-status]", HTMLElement, (target, event) => {
  if (!("status" in target.dataset ? dragged.incident : dragged.case || dragged.folder)) return;
  event.preventDefault();
  document.querySelector(".target")?.classList.remove("target");
  target.classList.add("target");
});

on("drop", "[data-folder]", HTMLElement, (target, event) => {
  event.preventDefault();
  const to = target.dataset.folder ?? "";
  if (dragged.folder) return act(`${base}/folders/move`, [["path", dragged.folder], ["to", `${to}/${dragged.folder.split("/").at(-1)}`]]);
  const form = document.forms.namedItem("bulk");
  if (!dragged.case || !form) return;
  // A ticked row takes all that are chosen with it.
  const chosen = [...new FormData(form)].filter(([name]) => ["keys", "all", "q", "total"].includes(name)).map(([name, value]) => [name, String(value)]);
  const cases = chosen.some(([name, key]) => name === "keys" && key === dragged.case) ? chosen : [["keys", dragged.case]];
  act(`${base}/bulk/cases`, [...cases, ["action", "edit"], to ? ["folder", to] : ["clear", "folder"]]);
});

on("drop", "[data-status]", HTMLElement, async (column, event) => {
  event.preventDefault();
  const { incident, revision } = dragged;
  const fields = [["revision", revision ?? ""], ["status", column.dataset.status ?? ""]];
  if (column.dataset.status === "fixed") {
    const build = await ask(`Mark ${incident} as fixed?`, "Mark as fixed", "In the build", "");
    if (!build) return;
    fields.push(["fixed_in", build]);
  }
  if (incident) act(`${base}/incidents/${incident}/fields`, fields);
});
