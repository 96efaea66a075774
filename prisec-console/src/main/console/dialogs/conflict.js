import { h } from "../lib/dom.js";
import { whole } from "../lib/format.js";
import { bullets, notice } from "../ui/layout.js";

const NAMES_SHOWN = 12;

/** Lists of other things than devices and users. */
const NOT_OF_PEOPLE = ["holidays", "except"];

/**
 * Heads a form that is shown again, because someone else has saved first.
 * @param {import("../lib/versions.js").Conflict<unknown>} conflict
 * @param {string[]} [lines] what they did, if a list of fields would not say it well
 */
export function conflictNotice({ theirs }, lines) {
  return h(
    "div",
    { role: "alert" },
    notice(
      "warning",
      h("strong", {}, "Nothing was saved, because someone else has changed it meanwhile."),
      bullets(lines ?? theirs.map(([name, value]) => `They set ${name} to ${shownValue(value, name)}.`)),
      h("p", {}, "The form now has their changes with yours on top. Check it, and save again."),
    ),
  );
}

/**
 * @param {unknown} value
 * @param {string} name of its field
 */
export function shownValue(value, name = "") {
  if (typeof value === "boolean") {
    return value ? "on" : "off";
  }
  if (Array.isArray(value)) {
    return value.join(", ") || (NOT_OF_PEOPLE.includes(name) ? "none" : "nobody");
  }
  return typeof value === "object" ? JSON.stringify(value) : String(value ?? "its default");
}

/**
 * Their list, with what this operator added and without what this operator removed.
 * @param {string[]} before
 * @param {string[]} mine
 * @param {string[]} theirs
 */
export function mergedList(before = [], mine = [], theirs = []) {
  return [...new Set([...without(theirs, without(before, mine)), ...without(mine, before)])].sort();
}

/**
 * @param {string[]} before
 * @param {string[]} after
 * @returns {[verb: string, names: string][]} what was added and what was removed, if anything
 */
export function listChanges(before, after) {
  return Object.entries({ added: without(after, before), removed: without(before, after) })
    .filter(([, names]) => names.length > 0)
    .map(([verb, names]) => [verb, someOf(names)]);
}

/** @param {string[]} names of which there may be thousands */
export function someOf(names) {
  const more = names.length > NAMES_SHOWN ? ` and ${whole(names.length - NAMES_SHOWN)} more` : "";
  return names.slice(0, NAMES_SHOWN).join(", ") + more;
}

/**
 * @param {string[]} names
 * @param {string[]} others
 */
export function without(names, others) {
  const unwanted = new Set(others);
  return names.filter((name) => !unwanted.has(name));
}
