// Pages are made on the server. These modules add to them, and listen on the document, so
// they also serve content that replaces the page's own.

import { restoreDrafts } from "./drafts.js";
import "./dragging.js";
import "./dropping.js";
import "./files.js";
import "./forms.js";
import "./keeping.js";
import "./keys.js";
import "./mentions.js";
import { startOutbox } from "./outbox.js";
import "./pictures.js";
import "./preview.js";
import "./quick.js";
import { startRunner } from "./runner.js";
import { showSourceFields } from "./starting.js";
import { showAllTitles } from "./picker.js";
import "./rows.js";
import { refreshTables } from "./tables.js";
import { localizeTimes } from "./times.js";
import { on } from "./events.js";

function prepare() {
  localizeTimes();
  restoreDrafts();
  refreshTables();
  showAllTitles();
  showSourceFields();
  for (const current of document.querySelectorAll(".cases [aria-current], .menu [aria-current]")) {
    const list = current.parentElement;
    if (current instanceof HTMLElement && list) {
      list.scrollTo(current.offsetLeft - list.clientWidth / 2, current.offsetTop - list.clientHeight / 2);
    }
  }
}

prepare();
startOutbox();
startRunner();
document.addEventListener("replaced", prepare);
document.addEventListener("refreshed", () => localizeTimes());

// A document's "Write this" leads to its section in the form.
const section = document.querySelector(`form [name="${CSS.escape(new URLSearchParams(location.search).get("section") ?? "")}"]`);
section?.closest("details")?.setAttribute("open", "");
if (section instanceof HTMLElement) section.focus();

on("click", "[data-back]", HTMLElement, () => history.back());
on("click", "[data-print]", HTMLElement, () => print());

on("click", "[data-copy]", HTMLElement, async (button) => {
  const text = button.previousElementSibling;
  if (!text) return;
  getSelection()?.selectAllChildren(text);
  // Without HTTPS there is no clipboard, and the selection has to do.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(text.textContent ?? "");
  button.textContent = "Copied";
});

on("input", "[data-slug]", HTMLInputElement, (name) => {
  const slug = name.form?.elements.namedItem(name.dataset.slug ?? "");
  if (!(slug instanceof HTMLInputElement) || slug.value !== (slug.dataset.suggested ?? "")) return;
  const words = name.value.normalize("NFD").toLowerCase().replace(/\p{Mark}/gu, "").match(/[a-z0-9]+/g) ?? [];
  slug.value = slug.dataset.suggested = words.join("-").slice(0, 50);
});
