// Files that are dropped anywhere on a page with a drop zone go into its file field.

import { on } from "./events.js";

/**
 * @param {DragEvent} event
 * @returns {HTMLInputElement | null} the field, if files are being dragged
 */
function field(event) {
  return event.dataTransfer?.types.includes("Files") ? document.querySelector("[data-drop] input[type=file]") : null;
}

on("dragover", "body", HTMLElement, (_, event) => {
  const zone = field(event)?.parentElement;
  if (!zone) return;
  event.preventDefault();
  zone.classList.add("target");
});

on("dragleave", "body", HTMLElement, (_, event) => field(event)?.parentElement?.classList.remove("target"));

on("drop", "body", HTMLElement, (_, event) => {
  const input = field(event);
  if (!input || !event.dataTransfer) return;
  event.preventDefault();
  input.parentElement?.classList.remove("target");
  input.files = event.dataTransfer.files;
});
