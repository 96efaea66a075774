// Lists of the levels that are set for users and groups, whether or not they count now.
import { removeLevel, setLevel } from "../dialogs/levels.js";
import { get, path } from "../lib/api.js";
import { now } from "../lib/clock.js";
import { h } from "../lib/dom.js";
import { nextLevel, words } from "../lib/format.js";
import { isWithinHours } from "../lib/hours.js";
import { countingLevel, environmentsOf, possibleLevels } from "../lib/levels.js";
import { groupLink, levelBadge, linkTo } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { levelEnd } from "../ui/countdown.js";
import { hoursCell } from "../ui/hours.js";
import { card, emptyState, muted, row } from "../ui/layout.js";
import { region } from "../ui/live.js";
import { paged, table } from "../ui/table.js";

/**
 * The users or the groups that have a level in an environment.
 * @param {"user" | "group"} kind
 * @param {string} environment
 */
export function levelsIn(kind, environment) {
  /** @param {Api.Page<Api.Stay>} page */
  async function show({ items }) {
    const place = items.some(({ during }) => during) ? await get(path`environments/${environment}`) : undefined;
    // The list gives only the timed level, and outside its hours another counts.
    const rows = await Promise.all(
      items.map(async (stay) => {
        const isPassedOver = stay.ttlSeconds && stay.during && isWithinHours(stay.during, place) === false;
        return { ...stay, instead: isPassedOver ? await countingLevel(kind, stay.id, environment) : undefined };
      }),
    );
    return table(rows, {
      [words(kind)]: ({ id }) => linkTo(`${kind}s`, id),
      Level: ({ level, instead }) => [levelBadge(level), instead && insteadNote(kind, instead)],
      Hours: ({ during }) => hoursCell(during, place),
      End: ({ ttlSeconds, afterwards }) =>
        ttlSeconds && afterwards
          ? levelEnd(now() + ttlSeconds * 1000, afterwards)
          : muted(kind === "user" ? "When they leave" : "None"),
      Actions: (stay) =>
        actions({ kind, id: stay.id, environment }, stay, Boolean(stay.ttlSeconds), `the level of ${nameOf(stay)}`),
    });
  }

  // A user and a group may have the same id.
  const nameOf = (/** @type {Api.Stay} */ { id }) => (kind === "user" ? id : `group ${id}`);
  return paged(
    10,
    (paging) => get(path`environments/${environment}/${kind}s`, paging),
    show,
    () =>
      kind === "user"
        ? emptyState("No users here", "UbiPri reports each entry and exit. You can also set a level by hand.")
        : emptyState("No groups here", "A group gives one level to many users."),
  );
}

/**
 * @param {"user" | "group"} kind whose row it is
 * @param {Api.Period} counting
 */
function insteadNote(kind, { level, kind: holder }) {
  const source = holder === kind.toUpperCase() ? "STANDING" : "GROUP";
  return h("small", {}, `${nextLevel({ level, source })} counts now`);
}

/**
 * The levels of a user or a group in all environments. A user's include those of their groups.
 * @param {"user" | "group"} kind
 * @param {string} id
 * @param {string} note
 */
export function levelsCard(kind, id, note) {
  const list = region(async () => {
    const levels = await possibleLevels(kind, id);
    if (levels.length === 0) {
      return emptyState("No levels", "None is set in any environment.");
    }
    const places = await environmentsOf(levels);
    const rows = levels.map((level) => ({
      ...level,
      id: [level.environment, level.kind, level.id, Boolean(level.endsAt)].join(),
      holder: level.id,
      isOwn: level.kind === kind.toUpperCase(),
      isUnder: !level.endsAt && levels.some((other) => other.endsAt && isForSame(other, level)),
    }));
    return table(rows, {
      Environment: ({ environment }) => linkTo("environments", environment),
      Level: ({ level }) => levelBadge(level),
      ...(kind === "user" ? { "Set as": ({ isOwn, holder }) => (isOwn ? "Their own" : groupLink(holder)) } : {}),
      Hours: ({ during, environment }) => hoursCell(during, places.get(environment)),
      End: ({ endsAt, isUnder }) =>
        endsAt ? levelEnd(Date.parse(endsAt)) : [muted("None"), isUnder && h("small", {}, "Under the timed level")],
      Actions: ({ environment, isOwn, isUnder, endsAt, level, during }) =>
        isOwn &&
        !isUnder &&
        actions({ kind, id, environment }, { level, during }, Boolean(endsAt), `in ${environment}`),
    });
  });
  const setter = button("Set a level", () => setLevel({ kind, id }), { needs: "presence" });
  return card({ title: "Levels", note, actions: setter }, list);
}

/**
 * @param {Api.PlacedLevel} one
 * @param {Api.PlacedLevel} other
 */
function isForSame(one, other) {
  return one.environment === other.environment && one.kind === other.kind && one.id === other.id;
}

/**
 * @param {import("../dialogs/levels.js").Subject} who
 * @param {{ level: string, during?: Api.Window[] }} present
 * @param {boolean} isTimed
 * @param {string} which tells these buttons from those of other rows
 */
function actions(who, { level, during }, isTimed, which) {
  const options = { needs: "presence", look: "small" };
  const change = () => setLevel({ ...who, level, during, timed: isTimed ? who : undefined });
  return row(
    button("Change", change, { ...options, label: `Change ${which}` }),
    button("Remove", () => removeLevel(who), { ...options, label: `Remove ${which}` }),
  );
}
