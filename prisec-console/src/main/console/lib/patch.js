// Changes only what differs, so that focus, selected text, scrolling and open details outlive a refresh.
import { keepingFocus, nodesOf, takeListeners } from "./dom.js";

/** These have state or listeners that no attribute shows, so they are replaced rather than changed. */
const STATEFUL = "form, input, select, chart-box, [data-follows], [data-stateful]";

/** The operator, or work in progress, has set these. */
const KEPT_ATTRIBUTES = ["open", "aria-busy", "tabindex"];

/**
 * Makes an element's content the same as `children`.
 * @param {HTMLElement} element
 * @param {import("./dom.js").Content[]} children
 */
export function patch(element, ...children) {
  const nodes = nodesOf(children).map((child) => (child instanceof Node ? child : new Text(child)));
  keepingFocus(element, () => patchChildren(element, nodes));
}

/**
 * @param {Element} parent
 * @param {Node[]} wanted
 */
function patchChildren(parent, wanted) {
  /** @type {Map<Node | string, ChildNode[]>} */
  const unused = new Map();
  parent.childNodes.forEach((node) => unused.set(keyOf(node), [...(unused.get(keyOf(node)) ?? []), node]));
  const nodes = wanted.map((node) => {
    const present = unused.get(keyOf(node))?.shift();
    if (present && present !== node) {
      patchNode(present, node);
    }
    return present ?? node;
  });
  [...unused.values()].flat().forEach((node) => node.remove());
  nodes.forEach((node, index) => {
    const present = parent.childNodes[index] ?? null;
    if (present !== node) {
      parent.insertBefore(node, present);
    }
  });
}

/**
 * @param {Node} present
 * @param {Node} wanted
 */
function patchNode(present, wanted) {
  if (present instanceof Element && wanted instanceof Element) {
    for (const name of new Set([...present.getAttributeNames(), ...wanted.getAttributeNames()])) {
      const value = wanted.getAttribute(name);
      if (KEPT_ATTRIBUTES.includes(name) || value === present.getAttribute(name)) {
        continue;
      }
      if (value === null) {
        present.removeAttribute(name);
      } else {
        present.setAttribute(name, value);
      }
    }
    takeListeners(present, wanted);
    patchChildren(present, [...wanted.childNodes]);
  } else if (present.nodeValue !== wanted.nodeValue) {
    present.nodeValue = wanted.nodeValue;
  }
}

/**
 * Only a node with the same key is changed into another. A button under the operator's finger must never come to act
 * on something else, so a control is known by its name, and a row or card by its `data-key`.
 * @param {Node} node
 */
function keyOf(node) {
  if (!(node instanceof Element)) {
    return node.nodeName;
  }
  if (node.matches(STATEFUL)) {
    return node;
  }
  const name = node.matches("a, button") ? (node.ariaLabel ?? node.textContent) : node.getAttribute("data-key");
  return [node.tagName, name].join();
}
