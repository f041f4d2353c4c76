/**
 * Handles an event on every element that matches, now or later.
 * @template {keyof DocumentEventMap} Name
 * @template {Element} Target
 * @param {Name} name
 * @param {string} selector
 * @param {new () => Target} type
 * @param {(target: Target, event: DocumentEventMap[Name]) => unknown} handle
 */
export function on(name, selector, type, handle) {
  document.addEventListener(name, (event) => {
    const target = event.target instanceof Element ? event.target.closest(selector) : null;
    if (target instanceof type) handle(target, event);
  });
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @param {string | URL} address
 * @returns {Promise<HTMLElement | undefined>} the body of a page or of a piece of one, unless there was none
 */
export async function fetchMarkup(address) {
  const request = fetch(address, { headers: { "Casebook-Form": "true" }, signal: AbortSignal.timeout(15_000) });
  const markup = await request.then((response) => (response.status === 200 ? response.text() : ""), () => "").catch(() => "");
  return markup ? new DOMParser().parseFromString(markup, "text/html").body : undefined;
}
