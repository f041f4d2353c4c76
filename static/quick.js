// Quick entry: a title and Enter makes a case, and the field is ready for the next.

import { forgetDraft } from "./drafts.js";
import { element, on } from "./events.js";
import { post } from "./forms.js";

let queue = Promise.resolve();

on("submit", "form[data-quick]", HTMLFormElement, (form, event) => {
  event.preventDefault();
  const input = form.querySelector("input[name=title]");
  if (!(input instanceof HTMLInputElement)) return;
  const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  const title = input.value;
  const line = element("li", { ariaBusy: "true" }, title);
  form.nextElementSibling?.prepend(line);
  input.value = "";
  forgetDraft(form);
  // One at a time, so that keys come in the order of typing.
  queue = queue.then(async () => {
    const response = await post(form.action, body).catch(() => undefined);
    const href = response?.headers.get("Location");
    const key = decodeURIComponent(href?.split("/").at(-1) ?? "");
    if (href) line.replaceChildren(element("a", { className: "key", href }, key), ` ${title} `, element("a", { href: `${href}/edit` }, "Add steps"));
    else line.append(element("span", { className: "problem" }, ` Not added. ${await response?.json().then(({ detail }) => detail, () => "") ?? "The server did not answer."}`));
    line.ariaBusy = null;
    document.querySelector(".empty")?.remove();
  });
});

addEventListener("beforeunload", (event) => document.querySelector(".added [aria-busy]") && event.preventDefault());
