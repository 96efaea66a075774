import { fill, h } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { notice } from "./layout.js";

/** @typedef {import("../lib/dom.js").Content} Content */

export const toasts = h("div", { class: "toasts", role: "status" });

/** @param {string} text */
export function toast(text) {
  const element = h("p", {}, text);
  toasts.replaceChildren(element);
  setTimeout(() => element.remove(), 6000);
}

/** @param {unknown} error */
export function messageOf(error) {
  return sentence(error instanceof Error ? error.message : String(error));
}

/**
 * @param {unknown} error
 * @param {() => unknown} [retry]
 */
export function failure(error, retry) {
  const again = retry && h("button", { type: "button", class: "link", onclick: retry }, "Try again");
  return h("div", { role: "alert" }, notice("bad", messageOf(error), " ", again));
}

export function skeleton() {
  return h("div", { class: "skeleton" }, h("span", { class: "unseen" }, "Loading…"), h("i"), h("i"), h("i"));
}

/**
 * A part of a page that loads its own content, and shows that it is loading or has failed. On a reload the old content
 * stays until the new has come, and an answer that a later request has overtaken is dropped.
 * @param {() => Promise<Content>} load
 */
export function region(load) {
  const element = h("div", { class: "region" }, skeleton());
  let latest = 0;

  /** @param {{ quietly?: boolean }} how quietly if nobody asked for it */
  async function reload({ quietly = false } = {}) {
    const turn = ++latest;
    element.ariaBusy = String(!quietly);
    const content = await load().catch((error) => failure(error, () => reload()));
    if (turn === latest) {
      element.ariaBusy = "false";
      const fresh = [...h("div", {}, content).childNodes];
      // Replacing what has not changed would undo a reader's selection, and repeat an alert.
      if (!quietly || !sameNodes(fresh, [...element.childNodes])) {
        fill(element, fresh);
      }
    }
  }

  reload();
  return Object.assign(element, { reload });
}

/**
 * @param {Node[]} these
 * @param {Node[]} those
 */
function sameNodes(these, those) {
  return these.length === those.length && these.every((node, index) => node.isEqualNode(those[index] ?? null));
}
