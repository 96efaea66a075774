import { setClock } from "./clock.js";
import { queryOf } from "./routes.js";
import { keptToken } from "./session.js";

/** @typedef {import("./routes.js").Query} Query */
/** @typedef {{ query?: Query, body?: object, headers?: Record<string, string>, seconds?: number }} Request */

/**
 * An answer that has arrived whole.
 * @typedef {{ status: number, headers: Headers, blob: Blob, json: any }} Answer
 */

/** The gateway lets a call wait 30 seconds for its turn. */
const READ_SECONDS = 40;
const CHANGE_SECONDS = 90;
const EXPORT_SECONDS = 600;

/** After these, nobody knows whether the gateway did what was asked. */
const UNANSWERED = ["UNREACHABLE", "UNEXPECTED", "INTERNAL_ERROR", "UNAVAILABLE"];

export class ApiError extends Error {
  /** @param {{ code: string, detail: string, field?: string }} problem */
  constructor({ code, detail, field }) {
    super(detail);
    this.code = code;
    this.field = field;
  }
}

/**
 * @param {unknown} error
 * @param {string[]} codes
 */
export function hasCode(error, ...codes) {
  return error instanceof ApiError && codes.includes(error.code);
}

/** @param {unknown} error true if it says nothing about the request itself, so that the same may work later */
export function isOutage(error) {
  return hasCode(error, ...UNANSWERED, "BUSY");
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
 * @param {string} route
 * @param {Query} query
 * @param {Record<string, string>} headers
 */
export async function get(route, query = {}, headers = {}) {
  return (await getAnswer(route, { query, headers })).json;
}

/**
 * @param {string} route
 * @param {Request} [request]
 */
export function getAnswer(route, request) {
  return send("GET", route, request);
}

/**
 * @param {string} route
 * @param {Query} query
 */
export async function getCsv(route, query = {}) {
  return (await send("GET", route, { query: { ...query, format: "csv" }, seconds: EXPORT_SECONDS })).blob;
}

/**
 * A POST that changes nothing, such as a preview.
 * @param {string} route
 * @param {object} body
 * @param {Query} query
 */
export async function ask(route, body, query = {}) {
  return (await send("POST", route, { body, query, seconds: CHANGE_SECONDS })).json;
}

/**
 * Every change goes through here. If its answer is lost, the error has the code OUTCOME_UNKNOWN.
 * @param {"PUT" | "POST" | "DELETE"} method
 * @param {string} route
 * @param {Request & { ifLost?: string }} request `ifLost` tells the operator what to do then
 */
export async function change(method, route, { ifLost = "It is safe to try again.", ...request } = {}) {
  try {
    return (await send(method, route, { ...request, seconds: CHANGE_SECONDS })).json;
  } catch (error) {
    if (error instanceof ApiError && hasCode(error, ...UNANSWERED)) {
      const detail = `the change may or may not have been made: ${error.message}. ${ifLost}`;
      throw new ApiError({ code: "OUTCOME_UNKNOWN", detail });
    }
    throw error;
  }
}

/**
 * A list that is built into the gateway, and so is short.
 * @param {"profiles" | "suites"} route
 * @returns {Promise<any[]>}
 */
export async function getBuiltIn(route) {
  return (await get(route, { limit: 1000 })).items;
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
  const { status, json } = await reach("actuator/health", {}, READ_SECONDS);
  if (!json?.components) {
    throw unexpected(status);
  }
  return json;
}

/**
 * Any answer but the gateway's own success is thrown as an ApiError. A Blob is sent as it is, any other body as JSON.
 * @param {string} method
 * @param {string} route
 * @param {Request} request
 */
async function send(method, route, { query = {}, body, headers = {}, seconds = READ_SECONDS } = {}) {
  const request = {
    method,
    headers: { Authorization: `Bearer ${keptToken()}`, ...headers },
    body: body instanceof Blob || body === undefined ? body : JSON.stringify(body),
  };
  const answer = await reach(`api/v1/${route}${queryOf(query)}`, request, seconds);
  const { status, json } = answer;
  if (isSuccess(answer)) {
    setClock(answer.headers.get("Date"));
    return answer;
  }
  if (status === 401 && !headers.Authorization) {
    dispatchEvent(new Event("tokenrefused"));
  }
  throw json?.code && json.detail ? new ApiError(json) : unexpected(status);
}

/** @param {Answer} answer a proxy may answer 200 with a page of its own, such as one for signing in */
function isSuccess({ status, json, blob }) {
  return status < 300 && (status === 204 || json !== undefined || blob.type.startsWith("text/csv"));
}

/**
 * @param {string} address relative, so that the console also works under a proxy's path
 * @param {RequestInit} request
 * @param {number} seconds
 * @returns {Promise<Answer>}
 */
async function reach(address, request, seconds) {
  try {
    const response = await fetch(address, { ...request, signal: AbortSignal.timeout(seconds * 1000) });
    const blob = await response.blob();
    return { status: response.status, headers: response.headers, blob, json: await jsonOf(blob) };
  } catch {
    throw new ApiError({ code: "UNREACHABLE", detail: "the gateway does not answer; check that it is running" });
  }
}

/** @param {Blob} blob */
async function jsonOf(blob) {
  try {
    return blob.type.includes("json") ? JSON.parse(await blob.text()) : undefined;
  } catch {
    return undefined;
  }
}

/** @param {number} status */
function unexpected(status) {
  const detail = `the answer was HTTP ${status}, and not the gateway’s; check the gateway and any proxy in between`;
  return new ApiError({ code: "UNEXPECTED", detail });
}
