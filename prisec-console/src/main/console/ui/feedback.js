import { h } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { notice } from "./layout.js";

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
