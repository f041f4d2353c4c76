// One key presses the element that names it in `data-key`.

document.addEventListener("keydown", (event) => {
  const target = event.target;
  const typing = target instanceof HTMLElement && target.matches("input:not([type=checkbox]), textarea, select");
  if (typing && event.key === "Escape") target.blur();
  if (typing && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    const form = target.closest("form");
    if (!form?.hasAttribute("data-no-default")) form?.requestSubmit();
  }
  if (typing || event.ctrlKey || event.metaKey || event.altKey || event.repeat || document.querySelector("dialog[open]")) return;

  const help = document.querySelector("dialog#keys");
  if (event.key === "?" && help instanceof HTMLDialogElement) help.showModal();
  const named = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!(named instanceof HTMLElement)) return;
  event.preventDefault();
  if (named.matches("input, textarea")) named.focus();
  else named.click();
});
