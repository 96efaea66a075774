import { get, pagesOf, path } from "./api.js";

/**
 * Every level that can count for a group, a user or a device, within its hours or not. A timed level comes before the
 * standing one under it.
 * @param {Api.Kind} kind
 * @param {string} id
 * @returns {Promise<Api.PlacedLevel[]>}
 */
export async function possibleLevels(kind, id) {
  const levels = [];
  for await (const weeks of pagesOf(path`${kind}s/${id}/week`)) {
    levels.push(...weeks.flatMap((/** @type {Api.Week} */ week) => week.levels));
  }
  return levels;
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
