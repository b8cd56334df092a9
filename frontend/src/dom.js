// Element construction. A string only ever becomes a text node, so a response cannot inject markup.

/**
 * Create an element.
 * @param {string} selector The tag and classes, such as "p.status.busy". Empty classes are ignored.
 * @param {...*} parts Nodes and strings become children, arrays are flattened, and a plain object
 *   sets attributes, `style` properties and `on…` listeners. Other values are ignored. JSON values
 *   from a trace must go through `formatValue` first.
 */
export function createElement(selector, ...parts) {
  const [tag, ...classNames] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classNames.filter(Boolean));
  for (const part of parts.flat(Infinity)) {
    if (part instanceof Node || typeof part === "string") element.append(part);
    else if (part && typeof part === "object") setAttributes(element, part);
  }
  return element;
}

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") {
      for (const declaration of Object.entries(value)) element.style.setProperty(...declaration);
    } else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
}

/** Replace the children of `element` with `parts`, which are read as in `createElement`. */
export function replaceContent(element, ...parts) {
  element.replaceChildren(...createElement("div", ...parts).childNodes);
}

/** Put `content` in a shadow root of `host`, which isolates it from the styles of the page. */
export function mountInShadowRoot(host, styles, content) {
  host.attachShadow({ mode: "open" }).append(createElement("style", styles), content);
}

const DOWNLOAD_URL_LIFETIME_MS = 60_000;

/** Have the browser save `text` as a file. */
export function downloadText(fileName, text, mimeType) {
  const href = URL.createObjectURL(new Blob([text], { type: mimeType }));
  createElement("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_URL_LIFETIME_MS);
}
