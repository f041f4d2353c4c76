// Asks for the reason for a step that takes evidence away. Summary reports quote it.

import { element } from "./events.js";

/**
 * @param {string} question
 * @param {string} verb what the button that goes ahead says
 * @returns {Promise<string | null>} the reason, which may be empty, or null if the step was called off
 */
export function askWhy(question, verb) {
  const reason = element("input", { autocomplete: "off" });
  const cancel = element("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const form = element(
    "form",
    { method: "dialog", className: "stack" },
    element("h2", {}, question),
    element("label", {}, "Why? ", reason, element("small", {}, "This is optional. The audit trail and summary reports show it.")),
    element("p", { className: "actions" }, element("button", { className: "primary", value: "go" }, verb), cancel),
  );
  const dialog = element("dialog", { ariaLabel: question }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue ? reason.value : null);
    };
  });
}
