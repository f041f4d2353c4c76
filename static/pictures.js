// Pictures that are pasted into a text, or chosen beside it, are attached and shown in it.

import { on } from "./events.js";
import { post, showProblem } from "./forms.js";

on("paste", "form[data-paste] textarea", HTMLTextAreaElement, (area, event) => {
  const pictures = [...(event.clipboardData?.files ?? [])].filter((file) => file.type.startsWith("image/"));
  // A spreadsheet offers a picture of its cells beside their text.
  if (pictures.length === 0 || event.clipboardData?.getData("text/plain")) return;
  event.preventDefault();
  attach(area, pictures);
});

on("change", "input[data-picture]", HTMLInputElement, (input) => {
  const area = [...(input.form?.querySelectorAll("textarea") ?? [])].at(-1);
  if (area) attach(area, [...(input.files ?? [])]);
  input.value = "";
});

/**
 * @param {HTMLTextAreaElement} area
 * @param {File[]} pictures
 */
async function attach(area, pictures) {
  const form = area.form;
  if (!form) return;
  // The form is not sent until its text has the picture.
  form.ariaBusy = "true";
  for (const picture of pictures) {
    const sent = post(`${form.dataset.paste}?${new URLSearchParams({ filename: picture.name })}`, picture);
    const answer = await sent.then((response) => response.json()).catch(() => ({ detail: "The server did not answer. Add the picture again once it does." }));
    if (!answer.items) showProblem(form, answer);
    else area.setRangeText(`${area.value && area.selectionStart > 0 ? "\n" : ""}![${picture.name.replace(/[[\]\\]/g, "")}](${document.body.dataset.base}/attachments/${answer.items[0].id})\n`, area.selectionStart, area.selectionEnd, "end");
  }
  form.ariaBusy = "false";
  area.dispatchEvent(new Event("input", { bubbles: true }));
}
