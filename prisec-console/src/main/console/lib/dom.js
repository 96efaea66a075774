/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | readonly (Leaf | readonly Leaf[])[]} Content */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Attributes */

/** @type {WeakMap<Element, Attributes>} The listeners are looked up here, so that an element can take over another's. */
const attributesOf = new WeakMap();

/**
 * Makes an element. Strings among its children stay text, and a function under `onclick` and the like is a listener.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes those that are false, null or undefined are left out
 * @param {Content[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      attributesOf.set(element, attributes);
      element.addEventListener(name.slice("on".length), callListener);
    } else if (isPresent(value)) {
      element.setAttribute(name, value === true ? "" : name === "title" ? withoutTurns(String(value)) : String(value));
    }
  }
  element.append(...nodesOf(children));
  return element;
}

/**
 * @param {Element} element
 * @param {Element} model
 */
export function takeListeners(element, model) {
  const attributes = attributesOf.get(model) ?? {};
  attributesOf.set(element, attributes);
  for (const name of Object.keys(attributes).filter((each) => each.startsWith("on"))) {
    element.addEventListener(name.slice("on".length), callListener);
  }
}

/** @param {Event} event */
function callListener(event) {
  const listener = attributesOf.get(/** @type {Element} */ (event.currentTarget))?.[`on${event.type}`];
  if (typeof listener === "function") {
    listener(event);
  }
}

/**
 * Replaces an element's content.
 * @param {HTMLElement} element
 * @param {Content[]} children
 */
export function fill(element, ...children) {
  keepingFocus(element, () => element.replaceChildren(...nodesOf(children)));
}

/**
 * If a change removes the focused control, the focus moves to the one that looks the same, so that a keyboard user is
 * not thrown back to the top.
 * @param {HTMLElement} element
 * @param {() => void} changeContent
 */
export function keepingFocus(element, changeContent) {
  const focused = document.activeElement;
  const key = focused && focused !== element && element.contains(focused) ? keyOf(focused) : null;
  changeContent();
  if (key !== null && document.activeElement !== focused) {
    const controls = [...element.querySelectorAll("a, button, input, select, summary")];
    const twin = controls.find((control) => keyOf(control) === key) ?? element;
    if (twin === element) {
      element.tabIndex = -1;
    }
    /** @type {HTMLElement} */ (twin).focus({ preventScroll: true });
  }
}

/** @param {Element} control */
function keyOf(control) {
  const name = control.getAttribute("aria-label") ?? control.getAttribute("name") ?? control.textContent;
  return [control.tagName, name, control.getAttribute("href")].join();
}

/** @param {Content[]} children */
export function nodesOf(children) {
  return children
    .flat(2)
    .filter(isPresent)
    .map((child) => (child instanceof Node ? child : withoutTurns(String(child))));
}

/**
 * Spells out the characters that turn the direction of the text after them. Users' names also arrive inside the
 * gateway's sentences, where no element could be put around them.
 * @param {string} text
 */
function withoutTurns(text) {
  return text.replace(/[\u202a-\u202e\u2066-\u2069]/g, (turn) => `\\u${turn.charCodeAt(0).toString(16)}`);
}

/** @param {unknown} value */
function isPresent(value) {
  return value !== false && value !== null && value !== undefined;
}
