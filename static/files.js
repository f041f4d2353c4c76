// Files that take a while to make. The page says that one is under way, and why if it fails.

import { element, on } from "./events.js";

on("click", "a[data-file]", HTMLAnchorElement, async (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.ariaBusy === "true") return;
  link.ariaBusy = "true";
  const bar = link.closest(".toolbar, .heading") ?? link;
  for (const old of document.querySelectorAll(".file-problem")) old.remove();
  const elapsed = element("span", { ariaHidden: "true" });
  const notice = element("p", { className: "notice plain", role: "status" }, element("progress", { ariaLabel: "Making the file" }), " Making the file… ", elapsed);
  bar.after(notice);
  const started = Date.now();
  const clock = setInterval(() => (elapsed.textContent = `${Math.round((Date.now() - started) / 1000)} s`), 1000);
  const problem = await save(link.href).catch(() => "The server did not answer. Try again.");
  clearInterval(clock);
  link.ariaBusy = "false";
  notice.replaceWith(...(problem ? [element("p", { className: "notice bad file-problem", role: "alert" }, problem)] : []));
});

/**
 * @param {string} address
 * @returns {Promise<string | undefined>} why there is no file
 */
async function save(address) {
  const response = await fetch(address, { headers: { "Casebook-Form": "true" } });
  if (!response.ok) return (await response.json()).detail;
  const name = decodeURIComponent(response.headers.get("Content-Disposition")?.split("''")[1] ?? "");
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
