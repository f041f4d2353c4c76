// The form that starts a run shows the fields of its source, and previews the cases.

import { on } from "./events.js";
import { post } from "./forms.js";

let latest = 0;

export function showSourceFields() {
  const source = document.querySelector("form[data-preview] [name=from]");
  if (!(source instanceof HTMLSelectElement)) return;
  for (const part of document.querySelectorAll("[data-for]")) {
    const sources = part.getAttribute("data-for");
    part.toggleAttribute("hidden", Boolean(sources) && !sources?.split(" ").includes(source.value));
  }
}

on("input", "form[data-preview]", HTMLFormElement, async (form) => {
  showSourceFields();
  const asked = ++latest;
  await new Promise((resolve) => setTimeout(resolve, 200));
  if (asked !== latest) return;
  const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  const markup = await post(form.dataset.preview ?? "", body).then((response) => response.text(), () => "");
  const preview = new DOMParser().parseFromString(markup, "text/html").getElementById("preview");
  if (preview && asked === latest) document.getElementById("preview")?.replaceChildren(...preview.childNodes);
});
