import { h } from "../lib/dom.js";
import { whole } from "../lib/format.js";
import { button } from "./buttons.js";
import { region } from "./feedback.js";
import { row, stack } from "./layout.js";

/** @typedef {import("../lib/dom.js").Content} Content */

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
  const cellsOf = (/** @type {T} */ item) =>
    Object.entries(columns).map(([name, cell]) => h("td", { "data-column": name }, h("div", {}, cell(item))));
  return h(
    "table",
    { class: "list" },
    h("thead", {}, h("tr", {}, headings)),
    h(
      "tbody",
      {},
      items.map((item) => h("tr", {}, cellsOf(item))),
    ),
  );
}

/**
 * A list that is fetched a page at a time. `restart` goes back to the first page, as a new filter needs.
 * @template {Api.Page<unknown> & { total?: number }} P
 * @param {number} limit
 * @param {(paging: { limit: number, after?: string }) => Promise<P>} fetchPage
 * @param {(page: P) => Content | Promise<Content>} show
 * @param {() => Content} whenEmpty
 */
export function paged(limit, fetchPage, show, whenEmpty) {
  /** @type {string[]} */
  let cursors = [];
  const list = region(async () => {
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
      return whenEmpty();
    }
    return stack(await show(page), pager(page, trail));
  });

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
