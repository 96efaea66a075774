import { get, path } from "../lib/api.js";
import { addDays, dateInWords, latestTimeIn } from "../lib/calendar.js";
import { h } from "../lib/dom.js";
import { LEVELS, words } from "../lib/format.js";
import { minutesOf } from "../lib/hours.js";
import { badge, linkTo } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { card, muted } from "../ui/layout.js";
import { paged } from "../ui/table.js";

const SVG = "http://www.w3.org/2000/svg";
const DAY_MINUTES = 1440;
const MARKED_HOURS = [0, 6, 12, 18, 24];

/**
 * Seven days of the levels that count for a group, a user or a device, in each environment.
 * @param {Api.Kind} kind
 * @param {string} id
 */
export function weekCard(kind, id) {
  /** @type {string | undefined} without it, each environment starts at its own today */
  let from;
  /** @type {string | undefined} */
  let firstShown;
  const weeks = paged(
    5,
    (paging) => get(path`${kind}s/${id}/week`, { from, ...paging }),
    (/** @type {Api.Page<Api.Week>} */ { items }) => {
      firstShown = items[0]?.days[0]?.date;
      return items.map((week) => weekIn(week, kind));
    },
    () => muted("There is no level in any environment."),
  );

  /** @param {number} days 0 for today */
  function turn(days) {
    const first = from ?? firstShown;
    from = days !== 0 && first ? addDays(first, days) : undefined;
    weeks.reload();
  }

  const actions = [
    button("Previous week", () => turn(-7), { look: "small" }),
    button("Today", () => turn(0), { look: "small" }),
    button("Next week", () => turn(7), { look: "small" }),
  ];
  const note = "By today’s settings. It is not a record of the past.";
  return card({ title: "Week", note, actions }, weeks);
}

/**
 * @param {Api.Week} week
 * @param {Api.Kind} kind
 */
function weekIn({ environment, timeZone, days }, kind) {
  const today = latestTimeIn(timeZone)?.slice(0, 10);
  const range = [days[0], days.at(-1)].map((day) => day && dateInWords(day.date)).join(" to ");
  const hours = MARKED_HOURS.map((hour) => h("span", {}, String(hour).padStart(2, "0")));
  return h(
    "div",
    { class: "week", "data-key": environment },
    h("h3", {}, linkTo("environments", environment)),
    h("p", { class: "muted", "aria-live": "polite" }, `${range}, in ${timeZone} time`),
    h("div", { class: "axis", "aria-hidden": "true" }, h("div", {}, hours)),
    h(
      "ol",
      { "aria-label": `The week in ${environment}` },
      days.map((day) => dayLine(day, kind, day.date === today)),
    ),
  );
}

/**
 * The text says all that the bar shows.
 * @param {Api.Day} day
 * @param {Api.Kind} kind
 * @param {boolean} isToday
 */
function dayLine({ date, day, periods }, kind, isToday) {
  const name = h("time", { datetime: date }, dateInWords(date, { weekday: "short", day: "numeric", month: "short" }));
  return h(
    "li",
    { "aria-current": isToday && "date" },
    h("div", {}, name, " ", isToday && badge("Today"), " ", day === "holiday" && badge("Holiday", "violet")),
    bar(periods),
    h("div", {}, periods.length > 0 ? periods.map((period) => periodInWords(period, kind)) : muted("No level")),
  );
}

/**
 * @param {Api.Period} period
 * @param {Api.Kind} kind of the week's subject, whose own levels need no source
 */
function periodInWords({ from, to, level, kind: holder, id }, kind) {
  const source = holder === "GROUP" ? [" from group ", linkTo("groups", id)] : " from its owner";
  const times = from === "00:00" && to === "24:00" ? "All day" : `${from}–${to}`;
  return h("div", {}, `${times} `, h("strong", {}, words(level)), holder !== kind.toUpperCase() && source);
}

/**
 * A higher level is taller, and Blocked is a dashed outline. It is SVG because inline styles are forbidden.
 * @param {Api.Period[]} periods
 */
function bar(periods) {
  const percent = (/** @type {number} */ minutes) => `${(100 * minutes) / DAY_MINUTES}%`;
  const marks = MARKED_HOURS.slice(1, -1).map((hour) =>
    shape("line", { x1: percent(hour * 60), x2: percent(hour * 60), y2: "100%" }),
  );
  const blocks = periods.map(({ from, to, level }) => {
    const height = (100 * (LEVELS.indexOf(level) + 1)) / LEVELS.length || 100;
    return shape("rect", {
      class: level === "BLOCKED" ? "barred" : "",
      x: percent(minutesOf(from)),
      // In an hour that is repeated, a period can end at an earlier time than it began.
      width: percent(Math.max(0, minutesOf(to) - minutesOf(from))),
      y: `${100 - height}%`,
      height: `${height}%`,
    });
  });
  const svg = shape("svg", { "aria-hidden": "true" });
  svg.append(...marks, ...blocks);
  return svg;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function shape(tag, attributes) {
  const element = document.createElementNS(SVG, tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  return element;
}
