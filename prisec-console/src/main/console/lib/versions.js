// Changes that are made only to the version that the operator saw.
import { ApiError, ONLY_NEW, send } from "./api.js";

/**
 * A channel, device or environment as it was read.
 * @template T
 * @typedef {{ route: string, value: T, etag: string }} Version
 */

/**
 * What is left of an edit that met someone else's.
 * @template T
 * @typedef {{ latest: Version<T>, draft: T, theirs: [field: string, value: unknown][] }} Conflict
 */

/**
 * @param {string} route
 * @returns {Promise<Version<any>>}
 */
export async function readVersion(route) {
  const response = await send("GET", route);
  return { route, value: await response.json(), etag: response.headers.get("ETag") ?? "" };
}

/**
 * @param {string} route
 * @param {object} body
 * @param {string} [etag] that of the version to replace; without it, it only creates
 * @returns {Promise<string>} the new ETag
 */
export async function put(route, body, etag) {
  const response = await send("PUT", route, { body, headers: etag === undefined ? ONLY_NEW : { "If-Match": etag } });
  return response.headers.get("ETag") ?? "";
}

/**
 * @template {object} T
 * @param {Version<T>} version
 * @param {T} edited
 * @returns {Promise<Conflict<T> | undefined>} nothing if it is saved; else the same edits, made to the latest version
 */
export async function replace({ route, value, etag }, edited) {
  try {
    await put(route, edited, etag);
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
  const draft = { ...latest.value, ...Object.fromEntries(changes(value, edited)) };
  return { latest, draft, theirs: changes(value, latest.value) };
}

/** @param {Version<unknown>} version */
export async function remove({ route, etag }) {
  await send("DELETE", route, { headers: { "If-Match": etag } }).catch((error) => {
    throw hasCode(error, "VERSION_MISMATCH")
      ? new Error("someone has changed or deleted it since this page was loaded; reload the page to see it as it is")
      : error;
  });
}

/**
 * @param {object} before
 * @param {object} after
 * @returns {[field: string, value: unknown][]} the fields that differ, as they are after
 */
function changes(before, after) {
  const was = new Map(Object.entries(before));
  const is = new Map(Object.entries(after));
  return [...new Set([...was.keys(), ...is.keys()])]
    .filter((name) => JSON.stringify(was.get(name)) !== JSON.stringify(is.get(name)))
    .map((name) => [name, is.get(name)]);
}

/**
 * @param {unknown} error
 * @param {string} code
 */
function hasCode(error, code) {
  return error instanceof ApiError && error.code === code;
}
