// The token stays in this tab's session storage, and leaves it only in the Authorization header.
const TOKEN = "prisec.token";
const TERMS = "prisec.terms";
const ENDING = "prisec.ending";
const SIGN_OUT_PATIENCE_MS = 5000;
const LONGEST_TIMER_MS = 2 ** 31;

/** @type {[seconds: number, left: string][]} */
const WARNINGS = [
  [300, "five minutes"],
  [60, "a minute"],
];

/**
 * How the tab's last session ended. "unconfirmed" is a sign-out that the gateway could not be told of.
 * @typedef {{ how: "expired" | "refused" | "signedOut" | "unconfirmed", signedOn: boolean }} Ending
 */

/** @type {Api.Caller} */
export let caller = { actor: "", scopes: [] };

let leaving = false;

export function keptToken() {
  return sessionStorage.getItem(TOKEN);
}

/**
 * @param {string} token
 * @param {Api.Caller} holder
 */
export function begin(token, holder) {
  // By this browser's clock, which may differ from the gateway's. The gateway rounds the seconds up.
  const expiresAt = holder.ttlSeconds === undefined ? null : Date.now() + (holder.ttlSeconds - 2) * 1000;
  sessionStorage.setItem(TOKEN, token);
  sessionStorage.setItem(TERMS, JSON.stringify({ signedOn: holder.session === true, expiresAt }));
  sessionStorage.removeItem(ENDING);
  caller = holder;
}

/**
 * The end of a session reloads the page, which would lose unsaved work without a word.
 * @param {(text: string) => void} warn
 */
export function warnBeforeExpiry(warn) {
  for (const [seconds, left] of WARNINGS) {
    const delay = ((caller.ttlSeconds ?? Infinity) - seconds) * 1000;
    if (delay >= 0 && delay < LONGEST_TIMER_MS) {
      setTimeout(() => warn(`You will be signed out in ${left}. Save your work, and sign in again.`), delay);
    }
  }
}

/**
 * Loading the page afresh leaves nothing of the session in memory.
 * @param {{ expired?: boolean }} why expired if the gateway has refused the token
 */
export async function signOut({ expired = false } = {}) {
  if (leaving) {
    return;
  }
  leaving = true;
  /** @type {{ signedOn?: boolean, expiresAt?: number | null }} */
  const { signedOn = false, expiresAt } = JSON.parse(sessionStorage.getItem(TERMS) ?? "{}");
  const refusal = Date.now() >= (expiresAt ?? Infinity) ? "expired" : "refused";
  const how = expired ? refusal : !signedOn || (await endAtGateway()) ? "signedOut" : "unconfirmed";
  forgetToken();
  sessionStorage.setItem(ENDING, JSON.stringify({ how, signedOn }));
  location.reload();
}

/** @returns {Promise<boolean>} whether the session's token is known to work no longer */
async function endAtGateway() {
  const request = {
    method: "DELETE",
    headers: { Authorization: `Bearer ${keptToken()}` },
    signal: AbortSignal.timeout(SIGN_OUT_PATIENCE_MS),
  };
  const response = await fetch("console/session", request).catch(() => null);
  return response?.status === 204 || response?.status === 401;
}

export function forgetToken() {
  sessionStorage.removeItem(TOKEN);
  sessionStorage.removeItem(TERMS);
}

/**
 * Has the browser ask before the tab is reloaded or closed. Once signed out there is nothing to stay for.
 * @param {() => boolean} wouldLoseSomething
 */
export function askBeforeUnload(wouldLoseSomething) {
  addEventListener("beforeunload", (event) => keptToken() && wouldLoseSomething() && event.preventDefault());
}

/** @returns {Ending | null} */
export function lastEnding() {
  return JSON.parse(sessionStorage.getItem(ENDING) ?? "null");
}

/** @param {string} scope */
export function may(scope) {
  return caller.scopes.includes("admin") || caller.scopes.includes(scope);
}
