// Asks for one line before a step goes ahead: by default its reason, which summary reports quote.

import { element } from "./events.js";

/**
 * @param {string} question
 * @param {string} verb what the button that goes ahead says
 * @param {string} label
 * @param {string} help
 * @returns {Promise<string | null>} the answer, which may be empty, or null if the step was called off
 */
export function ask(question, verb, label = "Why?", help = "This is optional. The audit trail and summary reports show it.") {
  const reason = element("input", { autocomplete: "off" });
  const cancel = element("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const form = element(
    "form",
    { method: "dialog", className: "stack" },
    element("h2", {}, question),
    element("label", {}, `${label} `, reason, element("small", {}, help)),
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
