import { get, pagesOf, path } from "./api.js";
import { latestTimeIn } from "./calendar.js";

/**
 * Every level that can count for a group, a user or a device, within its hours or not. A timed level comes before the
 * standing one under it.
 * @param {Api.Kind} kind
 * @param {string} id
 * @returns {Promise<Api.PlacedLevel[]>}
 */
export async function possibleLevels(kind, id) {
  return (await weeksOf(kind, id)).flatMap((week) => week.levels);
}

/**
 * The level that counts now for a group or a user, whichever it comes from.
 * @param {Api.Kind} kind
 * @param {string} id
 * @param {string} environment
 */
export async function countingLevel(kind, id, environment) {
  const week = (await weeksOf(kind, id)).find((each) => each.environment === environment);
  const [today, time = ""] = (week && latestTimeIn(week.timeZone)?.split("T")) ?? [];
  return week?.days.find(({ date }) => date === today)?.periods.find(({ from, to }) => from <= time && time < to);
}

/**
 * @param {Api.Kind} kind
 * @param {string} id
 * @returns {Promise<Api.Week[]>}
 */
async function weeksOf(kind, id) {
  const weeks = [];
  for await (const items of pagesOf(path`${kind}s/${id}/week`)) {
    weeks.push(...items);
  }
  return weeks;
}

/**
 * The environments of those levels that have hours, whose time zones and holidays say whether they count now.
 * @param {Api.PlacedLevel[]} levels
 * @returns {Promise<Map<string, Api.Environment>>} by id
 */
export async function environmentsOf(levels) {
  const ids = new Set(levels.filter(({ during }) => during).map(({ environment }) => environment));
  const environments = await Promise.all([...ids].map((id) => get(path`environments/${id}`)));
  return new Map(environments.map((environment) => [environment.id, environment]));
}
