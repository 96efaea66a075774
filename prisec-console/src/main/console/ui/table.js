import { h } from "../lib/dom.js";
import { whole } from "../lib/format.js";
import { button } from "./buttons.js";
import { row, stack } from "./layout.js";
import { region } from "./live.js";

/** @typedef {import("../lib/dom.js").Content} Content */

/** Such as a long id, which is broken anywhere so that its table stays inside its card. */
const LONG_WORD = /[^\s-]{20}/;

/**
 * On a narrow screen each row becomes a block, headed by its first cell. A column named Actions shows no heading.
 * @template T
 * @param {T[]} items
 * @param {Record<string, (item: T) => Content>} columns by heading
 */
export function table(items, columns) {
  const headings = Object.keys(columns).map((name) =>
    h("th", { scope: "col" }, name === "Actions" ? h("span", { class: "unseen" }, name) : name),
  );
  /** @param {T} item its id, or else its first cell, tells its row from the others when the table is refreshed */
  function rowOf(item) {
    const cells = Object.entries(columns).map(([name, cell]) => {
      const content = h("div", {}, cell(item));
      content.classList.toggle("long-word", LONG_WORD.test(content.textContent));
      return h("td", { "data-column": name }, content);
    });
    return h("tr", { "data-key": Object(item).id ?? cells[0]?.textContent }, cells);
  }

  return h("table", { class: "list" }, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, items.map(rowOf)));
}

/**
 * A list that is fetched a page at a time. `restart` goes back to the first page, as a new filter needs.
 * @template {Api.Page<unknown> & { total?: number }} P
 * @param {number} limit
 * @param {(paging: { limit: number, after?: string }) => Promise<P>} fetchPage
 * @param {(page: P) => Content | Promise<Content>} show
 * @param {(page: P) => Content} whenEmpty
 * @param {{ paused?: () => boolean, frame?: (page: P, list: HTMLElement) => Content }} options
 */
export function paged(limit, fetchPage, show, whenEmpty, { paused, frame = (_, content) => content } = {}) {
  /** @type {string[]} */
  let cursors = [];
  const list = region(load, { paused });

  async function load() {
    const asked = cursors;
    let trail = asked;
    let page = await fetchPage({ limit, after: trail.at(-1) });
    // All that a later page held may have been deleted.
    while (page.items.length === 0 && trail.length > 0) {
      trail = trail.slice(0, -1);
      page = await fetchPage({ limit, after: trail.at(-1) });
    }
    if (cursors === asked) {
      cursors = trail;
    }
    if (page.items.length === 0) {
      return whenEmpty(page);
    }
    return frame(page, stack(await show(page), pager(page, trail)));
  }

  /** @param {string[]} trail */
  function turnTo(trail) {
    cursors = trail;
    return list.reload();
  }

  /**
   * @param {P} page
   * @param {string[]} trail
   */
  function pager({ items, next, total }, trail) {
    const previous = button("Previous", () => turnTo(trail.slice(0, -1)), { look: "small" });
    const following = button("Next", () => next && turnTo([...trail, next]), { look: "small" });
    previous.disabled = trail.length === 0;
    following.disabled = next === null;
    const before = trail.length * limit;
    const range = `${whole(before + 1)}–${whole(before + items.length)}${total ? ` of ${whole(total)}` : ""}`;
    return !(previous.disabled && following.disabled) && h("div", { class: "pager" }, range, row(previous, following));
  }

  return Object.assign(list, { restart: () => turnTo([]) });
}
