// Quick entry: a title and Enter makes a case, and the field is ready for the next.

import { forgetDraft } from "./drafts.js";
import { element, on } from "./events.js";
import { plainly, post } from "./forms.js";

let queue = Promise.resolve();

on("submit", "form[data-quick]", HTMLFormElement, (form, event) => {
  event.preventDefault();
  const input = form.querySelector("input[name=title]");
  if (!(input instanceof HTMLInputElement)) return;
  const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  const line = element("li", {});
  form.nextElementSibling?.prepend(line);
  input.value = "";
  forgetDraft(form);
  send(form.action, body, line);
});

/**
 * One at a time, so that keys come in the order of typing. A title that is not added stays on its line.
 * @param {string} address
 * @param {URLSearchParams} body
 * @param {HTMLLIElement} line
 */
function send(address, body, line) {
  const title = body.get("title") ?? "";
  line.replaceChildren(title);
  line.ariaBusy = "true";
  queue = queue.then(async () => {
    const response = await post(address, body).catch(() => undefined);
    const href = response?.headers.get("Location");
    if (href) {
      const key = decodeURIComponent(href.split("/").at(-1) ?? "");
      line.replaceChildren(element("a", { className: "key", href }, key), ` ${title} `, element("a", { href: `${href}/edit` }, "Add steps"));
      document.querySelector(".empty")?.remove();
      // Its count no longer holds.
      document.querySelector("form[data-bulk] [name=all]")?.closest("label")?.remove();
    } else {
      const cause = (await response?.json().then(plainly, () => "")) ?? "The server did not answer.";
      const again = element("button", { type: "button", className: "quiet", onclick: () => send(address, body, line) }, "Try again");
      line.append(element("span", { className: "problem" }, ` Not added. ${cause} `), again);
    }
    line.ariaBusy = null;
  });
}

addEventListener("beforeunload", (event) => document.querySelector(".added :is([aria-busy], .problem)") && event.preventDefault());
