// The browser's part in OpenID Connect. It talks only to the gateway, and visits the provider as a page.
import { forgetToken } from "./session.js";

const PENDING = "prisec.sign-on";
const PATIENCE_MS = 30_000;

/** @returns {Promise<boolean>} */
export async function hasSignOn() {
  return (await ask("GET", "sign-on")).enabled;
}

/** @param {boolean} askAgain has the provider ask who is there, even if it remembers someone */
export async function visitProvider(askAgain) {
  const redirectUri = location.origin + location.pathname;
  const { url, attempt } = await ask("POST", "sign-on", { redirectUri, askAgain });
  forgetToken();
  sessionStorage.setItem(PENDING, JSON.stringify({ attempt, route: location.hash }));
  location.assign(url);
}

export function isBackFromProvider() {
  const query = new URLSearchParams(location.search);
  return query.has("state") && (query.has("code") || query.has("error"));
}

/** @returns {Promise<string>} the token of the new session */
export async function finishSignOn() {
  const query = new URLSearchParams(location.search);
  const pending = JSON.parse(sessionStorage.getItem(PENDING) ?? "null");
  sessionStorage.removeItem(PENDING);
  history.replaceState(null, "", location.pathname + (pending?.route ?? ""));
  const state = query.get("state");
  // Otherwise a link could sign this tab in as someone else, or show an error of its sender's making.
  if (pending?.attempt.state !== state) {
    throw new Error("this sign-on was not started in this tab, or is over; sign in again");
  }
  if (query.has("error")) {
    throw new Error(`the provider did not sign you in: ${query.get("error_description") ?? query.get("error")}`);
  }
  return (await ask("POST", "session", { attempt: pending.attempt, code: query.get("code"), state })).token;
}

/**
 * @param {string} method
 * @param {string} route
 * @param {object} [body]
 */
async function ask(method, route, body) {
  const request = { method, body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) };
  const response = await fetch(`console/${route}`, request).catch(() => {
    throw new Error("the gateway does not answer; check that it is running");
  });
  const answer = await response.json().catch(() => null);
  if (!response.ok || answer === null) {
    throw new Error(answer?.detail ?? `the answer was HTTP ${response.status}; check any proxy in between`);
  }
  return answer;
}
