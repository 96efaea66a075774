// The hours of a level, which the REST API calls `during`.
import { addDays, latestTimeIn } from "./calendar.js";
import { now } from "./clock.js";
import { capitalised } from "./format.js";

export const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
export const DAYS = [...WEEKDAYS, "holiday"];

/** @param {Api.Window[]} during */
export function hoursInWords(during) {
  return during.map(windowInWords).join("; ");
}

/** @param {Api.Window} window which gives "Mon–Fri, holidays 22:00–06:00 the next day" */
export function windowInWords(window) {
  const { days = DAYS, from, to } = window;
  return `${daysInWords(days)} ${from}–${to}${passesMidnight(window) ? " the next day" : ""}`;
}

/** @param {Api.Window} window */
export function passesMidnight({ from, to }) {
  return minutesOf(to) > 0 && minutesOf(to) < minutesOf(from);
}

/** @param {string} time of day, up to 24:00 */
export function minutesOf(time) {
  const [hours, minutes] = time.split(":");
  return Number(hours) * 60 + Number(minutes);
}

/**
 * The gateway lists a level whether or not it is within its hours, so this repeats its rule.
 * @param {Api.Window[]} during
 * @param {Api.Environment} environment
 * @returns {boolean | undefined} nothing if the browser cannot tell the time there
 */
export function isWithinHours(during, { timeZone = "UTC", holidays = [] }) {
  const [today, time] = latestTimeIn(timeZone)?.split("T") ?? [];
  if (!today || !time) {
    return undefined;
  }
  return during.some(({ days = DAYS, from, to }) => {
    const opensToday = days.includes(dayOf(today, holidays)) && from <= time;
    return from < to
      ? opensToday && time < to
      : opensToday || (days.includes(dayOf(addDays(today, -1), holidays)) && time < to);
  });
}

/**
 * Whether a window opens in the time to come.
 * @param {number} seconds
 * @param {Api.Window[]} during
 * @param {Api.Environment} environment
 */
export function opensWithin(seconds, during, { timeZone = "UTC", holidays = [] }) {
  const [start = "", end = ""] = [0, seconds].map((ahead) => latestTimeIn(timeZone, now() + ahead * 1000));
  for (let date = start.slice(0, 10); date < end; date = addDays(date, 1)) {
    const openings = during.filter(({ days = DAYS }) => days.includes(dayOf(date, holidays)));
    if (openings.some(({ from }) => start < `${date}T${from}` && `${date}T${from}` <= end)) {
      return true;
    }
  }
  return false;
}

/**
 * @param {string} date
 * @param {string[]} holidays
 */
function dayOf(date, holidays) {
  return holidays.includes(date) ? "holiday" : String(WEEKDAYS.at(new Date(date).getUTCDay() - 1));
}

/** @param {string[]} days */
function daysInWords(days) {
  if (DAYS.every((day) => days.includes(day))) {
    return "Every day";
  }
  const has = (/** @type {number} */ index) => days.includes(WEEKDAYS[index] ?? "");
  const names = WEEKDAYS.flatMap((day, index) =>
    has(index) ? (has(index - 1) && has(index + 1) ? "–" : capitalised(day)) : [],
  );
  const text = [...names, ...(days.includes("holiday") ? ["holidays"] : [])].join(", ");
  return capitalised(text.replace(/(, –)+, /g, "–"));
}
