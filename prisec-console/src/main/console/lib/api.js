import { queryOf } from "./routes.js";
import { keptToken, signOut } from "./session.js";

/** @typedef {import("./routes.js").Query} Query */
/** @typedef {{ query?: Query, body?: object, headers?: Record<string, string> }} Request */

/** Makes a PUT refuse to replace what is there. */
export const ONLY_NEW = { "If-None-Match": "*" };

export class ApiError extends Error {
  /** @param {{ code: string, detail: string, field?: string }} problem */
  constructor({ code, detail, field }) {
    super(detail);
    this.code = code;
    this.field = field;
  }
}

/**
 * Tags a template whose values are segments of a path.
 * @param {TemplateStringsArray} parts
 * @param {string[]} segments
 */
export function path(parts, ...segments) {
  // A browser resolves these before it sends the request, however they are encoded.
  const stray = segments.find((segment) => /^\.{0,2}$/.test(segment));
  if (stray !== undefined) {
    throw new ApiError({ code: "INVALID_INPUT", detail: `'${stray}' is not an id; start with a letter or digit` });
  }
  return String.raw(parts, ...segments.map(encodeURIComponent));
}

/**
 * Any answer but a success is thrown as an ApiError. A Blob is sent as it is, and any other body as JSON.
 * @param {string} method
 * @param {string} route
 * @param {Request} request
 */
export async function send(method, route, { query = {}, body, headers = {} } = {}) {
  const response = await reach(`api/v1/${route}${queryOf(query)}`, {
    method,
    headers: { Authorization: `Bearer ${keptToken()}`, ...headers },
    body: body instanceof Blob || body === undefined ? body : JSON.stringify(body),
  });
  if (response.ok) {
    return response;
  }
  if (response.status === 401 && !headers.Authorization) {
    signOut({ expired: true });
  }
  const isProblem = response.headers.get("Content-Type")?.startsWith("application/problem+json");
  const unexpected = {
    code: "UNEXPECTED",
    detail: `the answer was HTTP ${response.status}; check any proxy in between`,
  };
  throw new ApiError(isProblem ? await response.json() : unexpected);
}

/**
 * @param {string} route
 * @param {Query} query
 * @param {Record<string, string>} headers
 */
export async function get(route, query = {}, headers = {}) {
  return (await send("GET", route, { query, headers })).json();
}

/**
 * @param {string} route
 * @param {object | undefined} body
 * @param {Query} query
 */
export async function post(route, body, query = {}) {
  return (await send("POST", route, { body, query })).json();
}

/**
 * Every page of a list that is known to be short.
 * @param {string} route
 * @returns {Promise<any[]>}
 */
export async function getAll(route) {
  const items = [];
  for await (const page of pagesOf(route)) {
    items.push(...page);
  }
  return items;
}

/**
 * @param {string} route
 * @param {Query} query
 * @returns {AsyncGenerator<any[]>} the items of each page in turn
 */
export async function* pagesOf(route, query = {}) {
  let after = null;
  do {
    const page = await get(route, { ...query, limit: 1000, after });
    yield page.items;
    after = page.next;
  } while (after !== null);
}

/** @returns {Promise<Api.Health>} which parts work; a 503 says so too */
export async function getHealth() {
  return (await reach("actuator/health", {})).json();
}

/**
 * @param {string} address relative, so that the console also works under a proxy's path
 * @param {RequestInit} request
 */
async function reach(address, request) {
  try {
    return await fetch(address, request);
  } catch {
    throw new ApiError({ code: "UNREACHABLE", detail: "the gateway does not answer; check that it is running" });
  }
}
