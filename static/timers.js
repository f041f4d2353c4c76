// The time spent on the open case, and the clock of an exploration.

import { on } from "./events.js";

const LONGEST_MS = 24 * 60 * 60 * 1000;
let before = 0;
/** @type {number | undefined} */
let since;

/** @returns {number} milliseconds */
export function elapsed() {
  return Math.min(before + (since === undefined ? 0 : Math.round(performance.now() - since)), LONGEST_MS);
}

export function restartTimer() {
  [before, since] = [0, performance.now()];
  tick();
}

on("click", "[data-timer]", HTMLElement, () => {
  [before, since] = [elapsed(), since === undefined ? performance.now() : undefined];
  tick();
});

const clockTime = (/** @type {number} */ ms) => `${Math.floor(ms / 60_000)}:${String(Math.floor(ms / 1000) % 60).padStart(2, "0")}`;

function tick() {
  document.querySelector("[data-timer]")?.replaceChildren(clockTime(elapsed()) + (since === undefined ? " paused" : ""));
  const clock = document.querySelector("[data-clock]");
  if (!(clock instanceof HTMLElement)) return;
  const { clock: began, until, minutes } = clock.dataset;
  const spent = began ? Math.max((until ? Date.parse(until) : Date.now()) - Date.parse(began), 0) : 0;
  const isOver = Boolean(minutes) && spent > Number(minutes) * 60_000;
  clock.textContent = clockTime(spent) + (minutes ? ` of ${Number(minutes)} min` : "") + (isOver && !until ? ": time is up" : "");
  clock.classList.toggle("danger", isOver);
}

tick();
setInterval(tick, 500);
