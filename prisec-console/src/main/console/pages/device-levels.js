import { block, removeLevel, setLevel } from "../dialogs/levels.js";
import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { hoursInWords, isWithinHours } from "../lib/hours.js";
import { go } from "../lib/routes.js";
import { badge, groupLink, levelBadge, linkTo } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { levelEnd } from "../ui/countdown.js";
import { notCounting } from "../ui/hours.js";
import { emptyState, muted, row } from "../ui/layout.js";
import { table } from "../ui/table.js";
import { ENROLLED } from "./why/question.js";

/** @typedef {{ environment: string, counting?: Api.Level, possible: Api.PlacedLevel[] }} Place */

/**
 * A device's level in each environment, with the levels that count there at other hours.
 * @param {Api.Standing} device
 * @param {Api.PlacedLevel[]} possible
 * @param {Map<string, Api.Environment>} calendars the environments of those that have hours
 */
export function deviceLevels({ id, levels }, possible, calendars) {
  const environments = new Set([...levels, ...possible].map(({ environment }) => environment));
  /** @type {Place[]} */
  const places = [...environments].sort().map((environment) => ({
    environment,
    counting: levels.find((level) => level.environment === environment),
    possible: possible.filter((level) => level.environment === environment),
  }));
  return places.length === 0
    ? emptyState("Blocked everywhere", "Neither it, an owner nor an owner’s group has a level in any environment.")
    : table(places, {
        Environment: ({ environment }) => linkTo("environments", environment),
        Level: ({ counting }) => levelBadge(counting?.level ?? "BLOCKED"),
        "Set as": (place) => [
          origin(place.counting),
          otherLevels(atOtherHours(place), calendars.get(place.environment)),
        ],
        Cipher: ({ counting }) => counting && counting.level !== "BLOCKED" && whyButton(id, counting),
        Actions: (place) => actions(id, place),
      });
}

/** @param {Api.Level | undefined} counting */
function origin(counting) {
  if (!counting) {
    return h("div", {}, muted("No level at this hour"));
  }
  const { setFor, setForId, during, endsAt, afterwards } = counting;
  return h(
    "div",
    {},
    holder(setFor, setForId),
    during && h("small", {}, hoursInWords(during)),
    endsAt && afterwards && h("small", {}, levelEnd(Date.parse(endsAt), afterwards)),
  );
}

/**
 * @param {Api.Holder} kind
 * @param {string} id
 */
function holder(kind, id) {
  return kind === "GROUP" ? groupLink(id) : kind === "USER" ? "Its owner’s" : "Its own";
}

/** @param {Place} place */
function atOtherHours({ counting, possible }) {
  const counts = (/** @type {Api.PlacedLevel} */ { kind, id, endsAt }) =>
    kind === counting?.setFor && id === counting.setForId && Boolean(endsAt) === Boolean(counting.endsAt);
  return possible.filter((level) => level.during && !counts(level));
}

/**
 * @param {Api.PlacedLevel[]} others
 * @param {Api.Environment | undefined} calendar
 */
function otherLevels(others, calendar) {
  const overridden = others.filter(({ during }) => during && calendar && isWithinHours(during, calendar));
  const closed = others.filter((level) => !overridden.includes(level));
  return h("div", {}, marked(badge("Overridden now"), overridden), marked(notCounting(), closed));
}

/**
 * @param {HTMLElement} mark
 * @param {Api.PlacedLevel[]} levels
 */
function marked(mark, levels) {
  const lines = levels.map(({ kind, id, level, during = [], endsAt }) =>
    h(
      "small",
      {},
      holder(kind, id),
      `: ${words(level)}, ${hoursInWords(during)}`,
      endsAt && [". ", levelEnd(Date.parse(endsAt))],
    ),
  );
  return lines.length > 0 && h("div", { class: "other-levels" }, mark, lines);
}

/**
 * @param {string} id
 * @param {Place} place
 */
function actions(id, { environment, counting, possible }) {
  const who = /** @type {const} */ ({ kind: "device", id, environment });
  const own = possible.find(({ kind }) => kind === "DEVICE");
  const isBlockedForGood = counting?.level === "BLOCKED" && !possible.some(({ during }) => during);

  // A change replaces the device's own level, so it starts from that one even outside its hours.
  function change() {
    const start = own ?? (counting ? { ...counting, kind: counting.setFor, id: counting.setForId } : possible[0]);
    const kind = /** @type {Api.Kind} */ (start?.kind.toLowerCase());
    const timed = start?.endsAt ? { kind, id: start.id, environment } : undefined;
    return setLevel({ ...who, level: start?.level, during: start?.during ?? undefined, timed });
  }

  /** @type {(text: string, act: () => unknown, look?: string) => HTMLElement} */
  const action = (text, act, look = "") =>
    button(text, act, { needs: "presence", look: `small ${look}`, label: `${text} in ${environment}` });
  return row(
    action("Change", change),
    own && action("Remove", () => removeLevel(who)),
    !isBlockedForGood && action("Block", () => block(who), "danger"),
  );
}

/**
 * @param {string} device
 * @param {Api.Level} level
 */
function whyButton(device, { environment, level }) {
  async function ask() {
    const { type } = await get(path`environments/${environment}`);
    go("why", { profile: ENROLLED, device, level, environment: type });
  }

  return button("Why this cipher?", ask, { look: "link", label: `Why this cipher? In ${environment}` });
}
