// Levels end by the gateway's clock, which the browser's may not agree with.
let aheadMillis = 0;

/** A Date header has whole seconds, and takes time to arrive. */
const TOLERANCE_MILLIS = 2000;

/** @param {string | null} date the Date header of an answer */
export function setClock(date) {
  const ahead = Date.parse(date ?? "") - Date.now();
  if (Math.abs(ahead - aheadMillis) > TOLERANCE_MILLIS) {
    aheadMillis = Math.abs(ahead) > TOLERANCE_MILLIS ? ahead : 0;
  }
}

/** The time at the gateway, in milliseconds. */
export function now() {
  return Date.now() + aheadMillis;
}
