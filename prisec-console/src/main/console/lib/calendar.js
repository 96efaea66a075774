// Dates and times as an environment's clocks show them, such as 2027-01-03 and 2027-01-03T03:00. They have no zone.
import { now } from "./clock.js";

const DAY_MILLIS = 86_400_000;

/** The most by which a time zone puts its clocks back. */
const LONGEST_REPEAT_MINUTES = 120;

/**
 * @param {string} date
 * @param {number} days
 */
export function addDays(date, days) {
  return new Date(Date.parse(date) + days * DAY_MILLIS).toISOString().slice(0, 10);
}

/**
 * @param {string} date
 * @param {Intl.DateTimeFormatOptions} parts
 */
export function dateInWords(date, parts = { weekday: "short", day: "numeric", month: "short", year: "numeric" }) {
  return new Date(date).toLocaleDateString("en-GB", { ...parts, timeZone: "UTC" }).replace(",", "");
}

/** @param {string} time with its date */
export function timeInWords(time) {
  return `${dateInWords(time.slice(0, 10))} at ${time.slice(11, 16)}`;
}

/**
 * The latest time that a zone's clocks have shown, which hours go by. It stands still while an hour is repeated.
 * @param {string} timeZone
 * @param {number} at in milliseconds
 * @returns {string | undefined} nothing for a zone that the gateway knows and the browser does not
 */
export function latestTimeIn(timeZone, at = now()) {
  let clock;
  try {
    // Swedish writes dates and times as ISO 8601 does.
    clock = new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" });
  } catch {
    return undefined;
  }
  const times = Array.from({ length: LONGEST_REPEAT_MINUTES }, (_, ago) => clock.format(at - ago * 60_000));
  return times.sort().at(-1)?.replace(" ", "T");
}
