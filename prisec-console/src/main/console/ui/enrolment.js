// What has become of an enrolment code, and what the operator should do about it.
import { now } from "../lib/clock.js";
import { h } from "../lib/dom.js";
import { timeLeft } from "../lib/format.js";
import { may } from "../lib/session.js";
import { timeOf } from "./badges.js";
import { notice } from "./layout.js";

/** A device that has its credentials usually uses them at once. */
const USUAL_DELAY_MILLIS = 60_000;

/** @param {Api.Enrolment} enrolment */
export function enrolmentNotice({ state, expiresAt, usedAt, usedFrom }) {
  const use = usedAt && ["The code was used at ", timeOf(usedAt), ` from ${usedFrom}. `];
  switch (state) {
    case "OPEN":
      return stateNotice("info", "Waiting for the device", countdown(expiresAt));
    case "EXPIRED":
      return stateNotice("warning", "The code has expired", "Nobody had used it by ", timeOf(expiresAt), ".");
    case "CANCELLED":
      return stateNotice("warning", "The code is cancelled", "Its token was revoked, or a backup was restored.");
    case "UNCONFIRMED":
      return stateNotice(
        now() - Date.parse(usedAt ?? "") > USUAL_DELAY_MILLIS ? "warning" : "info",
        "The new credentials have not been used yet",
        use,
        "If the device did not get them, the answer was probably lost. ",
        may("admin") ? "Issue another code" : "Ask an administrator for another code",
        ", whose use ends the lost credentials.",
      );
    default:
      return stateNotice(
        "good",
        "Enrolled",
        use,
        "If the device was told that its code is used, someone else has enrolled in its place: ",
        may("admin") ? "revoke the credentials at once." : "have the credentials revoked at once.",
      );
  }
}

/**
 * @param {Parameters<typeof notice>[0]} tone
 * @param {string} title
 * @param {import("../lib/dom.js").Content[]} text
 */
export function stateNotice(tone, title, ...text) {
  // Only the title is announced, or a screen reader would read out each second of the countdown.
  return notice(tone, h("strong", { "aria-live": "polite" }, title), h("p", {}, ...text));
}

/** @param {string} expiresAt */
function countdown(expiresAt) {
  const seconds = (Date.parse(expiresAt) - now()) / 1000;
  const left = h("time", { datetime: expiresAt, title: expiresAt }, timeLeft(seconds));
  return seconds > 0 ? ["The code works once, and expires in ", left, "."] : "The code’s time is up.";
}
