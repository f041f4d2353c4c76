// Times in the reader's own zone.

import { element } from "./events.js";

// The same style as the dates that the server writes.
const format = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export function localizeTimes() {
  for (const time of document.querySelectorAll("time")) {
    time.title = time.dateTime;
    time.textContent = format.format(new Date(time.dateTime));
  }
  for (const exact of document.querySelectorAll("input[data-instant-time]")) {
    if (exact instanceof HTMLInputElement) offerCalendar(exact);
  }
}

/**
 * Puts a calendar in the place of a field that takes an RFC 3339 time.
 * @param {HTMLInputElement} exact
 */
function offerCalendar(exact) {
  const calendar = element("input", { type: "datetime-local" });
  const given = new Date(exact.value);
  if (!Number.isNaN(given.getTime())) {
    calendar.value = new Date(given.getTime() - given.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  }
  const shown = calendar.value;
  const swap = () => {
    exact.type = "hidden";
    exact.after(calendar);
  };
  calendar.addEventListener("change", () => {
    exact.value = calendar.value && new Date(calendar.value).toISOString();
  });
  calendar.addEventListener("blur", () => calendar.value !== shown && exact.form?.requestSubmit());
  if (shown) swap();
  else exact.addEventListener("focus", () => {
    swap();
    calendar.focus();
  });
}
