// The token stays in this tab's session storage, and leaves it only in the Authorization header.
const TOKEN = "prisec.token";
const EXPIRED = "prisec.expired";

/** @type {Api.Caller} */
export let caller = { actor: "", scopes: [] };

export function keptToken() {
  return sessionStorage.getItem(TOKEN);
}

/**
 * @param {string} token
 * @param {Api.Caller} holder
 */
export function begin(token, holder) {
  sessionStorage.setItem(TOKEN, token);
  sessionStorage.removeItem(EXPIRED);
  caller = holder;
}

/** Loading the page afresh leaves nothing of the session in memory. */
export function signOut({ expired = false } = {}) {
  sessionStorage.removeItem(TOKEN);
  if (expired) {
    sessionStorage.setItem(EXPIRED, "true");
  }
  location.reload();
}

/**
 * Has the browser ask before the tab is reloaded or closed. Once signed out there is nothing to stay for.
 * @param {() => boolean} wouldLoseSomething
 */
export function askBeforeUnload(wouldLoseSomething) {
  addEventListener("beforeunload", (event) => keptToken() && wouldLoseSomething() && event.preventDefault());
}

export function hasExpired() {
  return sessionStorage.getItem(EXPIRED) !== null;
}

/** @param {string} scope */
export function may(scope) {
  return caller.scopes.includes("admin") || caller.scopes.includes(scope);
}
