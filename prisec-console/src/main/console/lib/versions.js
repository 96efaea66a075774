// Changes that are made only to the version that the operator saw, and that can be repeated if their answer is lost.
import { change, get, getAnswer, hasCode } from "./api.js";

/**
 * A channel, device, environment or policy as it was read.
 * @template T
 * @typedef {{ route: string, value: T, etag: string }} Version
 */

/**
 * What is left of an edit that met someone else's.
 * @template T
 * @typedef {{ latest: Version<T>, draft: T, theirs: [field: string, value: unknown][] }} Conflict
 */

/** @type {Map<string, object[]>} by route, what this tab has tried to save there without getting an answer */
const unanswered = new Map();

/**
 * @param {string} route
 * @returns {Promise<Version<any>>}
 */
export async function readVersion(route) {
  const { json, headers } = await getAnswer(route);
  return { route, value: json, etag: headers.get("ETag") ?? "" };
}

/**
 * Never replaces what someone else has made.
 * @param {string} route
 * @param {object} value with all its fields, as it would be read
 */
export async function create(route, value) {
  try {
    await attempt(route, value, () => change("PUT", route, { body: value, headers: { "If-None-Match": "*" } }));
  } catch (error) {
    const latest = hasCode(error, "ALREADY_EXISTS") && unanswered.has(route) && (await readVersion(route));
    if (!latest || !isOwn(latest) || (await replace(latest, value))) {
      throw error;
    }
  }
}

/**
 * @template {object} T
 * @param {Version<T>} version
 * @param {T} edited
 * @param {(headers: Record<string, string>) => Promise<unknown>} save a request that makes it so, if not a PUT
 * @returns {Promise<Conflict<T> | undefined>} nothing if it is saved; else the same edits, made to the latest version
 */
export async function replace(
  { route, value, etag },
  edited,
  save = (headers) => change("PUT", route, { body: edited, headers }),
) {
  try {
    await attempt(route, edited, () => save({ "If-Match": etag }));
    return undefined;
  } catch (error) {
    if (!hasCode(error, "VERSION_MISMATCH")) {
      throw error;
    }
  }
  const latest = await readVersion(route).catch((error) => {
    throw hasCode(error, "NOT_FOUND")
      ? new Error("someone has deleted it since you opened it, so nothing was saved")
      : error;
  });
  if (isSame(latest.value, edited)) {
    unanswered.delete(route);
    return undefined;
  }
  if (latest.etag !== etag && isOwn(latest)) {
    return replace(latest, edited, save);
  }
  const draft = { ...latest.value, ...Object.fromEntries(changes(value, edited)) };
  return { latest, draft, theirs: changes(value, latest.value) };
}

/** @param {Version<unknown>} version succeeds if it is gone already */
export async function remove({ route, etag }) {
  try {
    await change("DELETE", route, { headers: { "If-Match": etag } });
  } catch (error) {
    if (!hasCode(error, "VERSION_MISMATCH")) {
      throw error;
    }
    if (await get(route).catch((absent) => (hasCode(absent, "NOT_FOUND") ? null : Promise.reject(absent)))) {
      throw new Error("someone has changed it meanwhile, so it was not deleted; cancel to see it as it is", {
        cause: error,
      });
    }
  }
}

/**
 * Whether the gateway would store two documents alike. It sorts lists, and spells suites in its own way.
 * @param {unknown} one
 * @param {unknown} other
 */
export function isSame(one, other) {
  return JSON.stringify(one, normalised) === JSON.stringify(other, normalised);
}

/**
 * @param {string} name
 * @param {unknown} value
 */
function normalised(name, value) {
  if (Array.isArray(value)) {
    const items = name === "suites" ? value.map((suite) => suite.toUpperCase().replace(/[-_]/g, "")) : value;
    return [...new Set(items)].sort();
  }
  return value instanceof Object
    ? Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)))
    : value;
}

/**
 * @param {string} route
 * @param {object} value
 * @param {() => Promise<unknown>} save
 */
async function attempt(route, value, save) {
  try {
    await save();
    unanswered.delete(route);
  } catch (error) {
    if (hasCode(error, "OUTCOME_UNKNOWN")) {
      unanswered.set(route, [...(unanswered.get(route) ?? []), value]);
    }
    throw error;
  }
}

/** @param {Version<unknown>} version true if a save of this tab made it, though its answer was lost */
export function isOwn({ route, value }) {
  return (unanswered.get(route) ?? []).some((sent) => isSame(sent, value));
}

/**
 * @param {object} before
 * @param {object} after
 * @returns {[field: string, value: unknown][]} the fields that differ, as they are after
 */
export function changes(before, after) {
  const was = new Map(Object.entries(before));
  const is = new Map(Object.entries(after));
  return [...new Set([...was.keys(), ...is.keys()])]
    .filter((name) => !isSame({ [name]: was.get(name) }, { [name]: is.get(name) }))
    .map((name) => [name, is.get(name)]);
}
