import { h } from "../lib/dom.js";
import { addressOf } from "../lib/routes.js";
import { icon } from "./icons.js";

/** @typedef {import("../lib/dom.js").Content} Content */

/** @param {{ title: string, lead?: Content, actions?: Content, parent?: [title: string, route: string] }} header */
export function pageHeader({ title, lead, actions, parent }) {
  return h(
    "header",
    { class: "page-header" },
    h(
      "div",
      {},
      parent && h("a", { class: "parent", href: addressOf(parent[1]) }, parent[0]),
      h("h1", {}, title),
      lead && h("p", { class: "lead" }, lead),
    ),
    actions && row(actions),
  );
}

/**
 * @param {{ title: Content, note?: Content, actions?: Content }} header
 * @param {Content[]} content
 */
export function card({ title, note, actions }, ...content) {
  const heading = h("div", {}, h("h2", {}, title), note && h("p", { class: "muted" }, note));
  const element = panel(h("header", {}, heading, actions && row(actions)), ...content);
  element.dataset.key = heading.firstChild?.textContent ?? "";
  return element;
}

/** @param {Content[]} content */
export function panel(...content) {
  return h("section", { class: "card" }, ...content);
}

/** @param {Content[]} content side by side, wrapping where they must */
export function row(...content) {
  return h("div", { class: "row" }, ...content);
}

/** @param {Content[]} content one under another */
export function stack(...content) {
  return h("div", { class: "stack" }, ...content);
}

/** @param {Content[]} content */
export function muted(...content) {
  return h("span", { class: "muted" }, ...content);
}

/** @param {Record<string, Content>} values by name; those that are undefined are left out */
export function facts(values) {
  const known = Object.entries(values).filter(([, value]) => value !== undefined);
  return h(
    "dl",
    { class: "facts" },
    known.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );
}

/** @param {(string | Node)[]} lines */
export function bullets(lines) {
  return h(
    "ul",
    { class: "bullets" },
    lines.map((line) => h("li", {}, line)),
  );
}

/**
 * @param {"info" | "good" | "warning" | "bad"} tone
 * @param {Content[]} content
 */
export function notice(tone, ...content) {
  const sign = /** @type {const} */ ({ info: "info", good: "yes", warning: "warning", bad: "warning" })[tone];
  return h("div", { class: `notice ${tone}` }, icon(sign), h("div", {}, ...content));
}

/**
 * @param {string} title
 * @param {Content} advice
 * @param {Content} [action]
 */
export function emptyState(title, advice, action) {
  return h("div", { class: "empty" }, h("strong", {}, title), h("p", {}, advice), action);
}

/**
 * @param {string} summary
 * @param {Content[]} content
 */
export function disclosure(summary, ...content) {
  return h("details", {}, h("summary", {}, summary), ...content);
}
