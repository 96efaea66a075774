import { h } from "../../lib/dom.js";
import { ENVIRONMENT_TYPES, LEVELS, words } from "../../lib/format.js";
import { addressOf } from "../../lib/routes.js";
import { colourOf } from "../../ui/badges.js";
import { CELLS } from "./draft.js";

/** @type {Record<string, string>} */
const SHORT_NAMES = {
  CHACHA20: "ChaCha20",
  POLY1305: "Poly1305",
  SPECK128: "Speck",
  TWOFISH: "Twofish",
  ASCON: "Ascon",
};

/**
 * Profiles against environment types and levels.
 * @param {Api.PolicyRow[]} rows
 * @param {Api.PolicyRow[]} inForce the cells that differ from these are marked
 */
export function policyGrid(rows, inForce) {
  const [shown, saved] = [byCell(rows), byCell(inForce)];
  const profileRow = (/** @type {string} */ profile) => {
    const keys = CELLS.map(({ type, level }) => [profile, type, level].join());
    const cells = keys.map((key) => {
      const row = shown.get(key);
      return h("td", {}, row && cell(row, saved.get(key)));
    });
    return h("tr", {}, h("th", { scope: "row" }, profile), cells);
  };
  const types = ENVIRONMENT_TYPES.map((type) => h("th", { scope: "colgroup", colspan: LEVELS.length }, words(type)));
  const levels = CELLS.map(({ level }) => h("th", { scope: "col" }, words(level)));
  const table = h(
    "table",
    { class: "grid" },
    h("thead", {}, h("tr", {}, h("th", { scope: "col", rowspan: 2 }, "Profile"), types), h("tr", {}, levels)),
    h("tbody", { onkeydown: moveWithArrows }, [...new Set(rows.map(({ profile }) => profile))].map(profileRow)),
  );
  table.querySelector("a")?.setAttribute("tabindex", "0");
  return h("div", { class: "scrolls" }, table);
}

/** @param {Api.PolicyRow[]} rows */
function byCell(rows) {
  return new Map(rows.map((row) => [[row.profile, row.environment, row.level].join(), row]));
}

/**
 * @param {Api.PolicyRow} row
 * @param {Api.PolicyRow | undefined} saved
 */
function cell({ profile, environment, level, suite, why }, saved) {
  const changed = suite !== saved?.suite;
  const was = changed ? `, was ${saved?.suite ?? "no suite"}` : "";
  const [cipher, mode] = suite ? twoLines(suite) : ["No suite", "locked out"];
  return h(
    "a",
    {
      href: addressOf("why", { profile, level, environment }),
      class: `${suite ? colourOf(suite) : "red"}${changed ? " changed" : ""}`,
      title: why,
      tabindex: -1,
    },
    h("strong", {}, cipher),
    " ",
    mode,
    h("span", { class: "unseen" }, was),
  );
}

/** @param {string} suite SPECK128-192-CCM-8 gives Speck-192 and CCM-8 */
function twoLines(suite) {
  const parts = suite.split("-").map((part) => SHORT_NAMES[part] ?? part);
  const split = parts.length > 2 ? 2 : 1;
  return [parts.slice(0, split).join("-"), parts.slice(split).join("-")];
}

/**
 * The grid is one stop for the tab key, not a hundred.
 * @param {Event} event
 */
function moveWithArrows(event) {
  const { key, target, currentTarget } = /** @type {KeyboardEvent} */ (event);
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -CELLS.length, ArrowDown: CELLS.length }[key];
  const links = [.../** @type {HTMLElement} */ (currentTarget).querySelectorAll("a")];
  const next = step && links[links.findIndex((link) => link === target) + step];
  if (next) {
    event.preventDefault();
    links.forEach((link) => (link.tabIndex = link === next ? 0 : -1));
    next.focus();
  }
}
