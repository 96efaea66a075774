import { h } from "../lib/dom.js";
import { isWithinHours, windowInWords } from "../lib/hours.js";
import { badge } from "./badges.js";
import { muted } from "./layout.js";

/**
 * A level's hours, and whether it is outside them now.
 * @param {Api.Window[] | undefined} during
 * @param {Api.Environment | undefined} environment
 */
export function hoursCell(during, environment) {
  if (!during) {
    return muted("All hours");
  }
  const isOutside = environment && isWithinHours(during, environment) === false;
  return [during.map((window) => h("div", {}, windowInWords(window))), isOutside && notCounting()];
}

export function notCounting() {
  return badge("Not counting now", "amber");
}
