// Offers the project's members after an @ in a comment. Tab takes the first.

import { element, on } from "./events.js";

const offers = element("p", { className: "actions offers" });

on("input", "form[data-handles] textarea", HTMLTextAreaElement, (area) => {
  const typed = /(?:^|\s)@([^\s@]*)$/.exec(area.value.slice(0, area.selectionStart))?.[1]?.toLowerCase();
  /** @type {[string, string][]} */
  const people = JSON.parse(area.form?.dataset.handles ?? "[]");
  const fitting = typed === undefined ? [] : people.filter((person) => person.join(" ").toLowerCase().includes(typed));
  const offer = (/** @type {[string, string]} */ [handle, name]) => {
    const onclick = () => {
      area.setRangeText(`${handle} `, area.selectionStart - (typed?.length ?? 0), area.selectionStart, "end");
      area.dispatchEvent(new Event("input", { bubbles: true }));
      area.focus();
    };
    return element("button", { type: "button", onclick }, `${name} @${handle}`);
  };
  offers.replaceChildren(...fitting.slice(0, 6).map(offer));
  if (fitting.length > 0) area.after(offers);
  else offers.remove();
});

on("keydown", "form[data-handles] textarea", HTMLTextAreaElement, (_, event) => {
  if (event.key !== "Tab" || event.shiftKey || !offers.isConnected) return;
  event.preventDefault();
  offers.querySelector("button")?.click();
});
