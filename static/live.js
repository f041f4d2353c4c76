// Keeps a run's page up to date with what other testers record. Asking every few seconds needs no state on the
// server, and checks each time that the reader may still see it.

import { fetchMarkup } from "./events.js";

const EVERY_MS = 2000;
let asking = false;
let again = false;

/** @param {boolean} [anyway] even if nothing has changed, as when the list must move along */
export async function refresh(anyway = false) {
  const progress = document.getElementById("progress");
  if (!progress) return;
  again ||= asking;
  if (asking) return;
  asking = true;
  const address = new URL(location.href);
  address.searchParams.set("seen", anyway ? "0" : (progress.dataset.seen ?? "0"));
  const fresh = await fetchMarkup(address);
  asking = false;
  if (fresh) {
    if (fresh.querySelector("#progress")?.getAttribute("data-closed") !== progress.dataset.closed) location.reload();
    for (const part of document.querySelectorAll("[data-live]")) {
      const next = fresh.querySelector(`#${part.id}`);
      const top = part.scrollTop;
      const focused = part.contains(document.activeElement) ? document.activeElement?.getAttribute("href") : null;
      if (!next) continue;
      part.replaceWith(next);
      next.scrollTop = top;
      [...next.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus();
    }
    document.dispatchEvent(new Event("refreshed"));
  }
  if (again) {
    again = false;
    refresh(true);
  }
}

document.addEventListener("sent", () => refresh());
setInterval(() => document.hidden || refresh(), EVERY_MS);
