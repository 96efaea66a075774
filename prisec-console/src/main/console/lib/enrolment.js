import { get, hasCode, path } from "./api.js";

/** The profile of a device that is to report its own when it enrols. */
export const AUTO = "auto";

/**
 * @param {string} id
 * @returns {Promise<Api.Enrolment | null>} what has become of the device's latest code, if it has one
 */
export function enrolmentOf(id) {
  return get(path`devices/${id}/enrolment`).catch(nullIfAbsent);
}

/**
 * @param {string} id
 * @returns {Promise<Api.Link | null>}
 */
export function credentialsOf(id) {
  return get(path`devices/${id}/credentials`).catch(nullIfAbsent);
}

/** @param {unknown} error */
function nullIfAbsent(error) {
  return hasCode(error, "NOT_FOUND") ? null : Promise.reject(error);
}

/**
 * @param {string} address the gateway's, as a device is to reach it
 * @returns {string[]} none for an address that is malformed, which the gateway refuses
 */
export function addressWarnings(address) {
  if (!URL.canParse(address)) {
    return [];
  }
  const { hostname, protocol } = new URL(address);
  const isLocal = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f..:.+\])$/.test(hostname);
  return [
    isLocal && "This address works only on the gateway’s own machine. Another device needs its network address.",
    protocol === "http:" && "Over plain http, anyone on the network can read the credentials. Turn on TLS first.",
  ].filter((warning) => warning !== false);
}
