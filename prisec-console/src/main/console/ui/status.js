import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { ageOf, badge } from "./badges.js";
import { muted, row } from "./layout.js";

/** @type {Record<Api.Attention, { name: string, colour: string, meaning: string }>} */
export const ATTENTION = {
  SILENT: { name: "Silent", colour: "amber", meaning: "It has not been seen for too long." },
  FAILING_LOGINS: {
    name: "Failing logins",
    colour: "red",
    meaning: "A login under its name was refused, and it has not been seen since. Anyone can give that name.",
  },
  LOW_BATTERY: {
    name: "Low battery",
    colour: "amber",
    meaning: "Its battery is so low that its suite is chosen to save energy.",
  },
  NEVER_SEEN: { name: "Never seen", colour: "grey", meaning: "The gateway has had no sign of life from it yet." },
};

/** @param {Api.Attention} reason a later gateway may have more of them */
export function attentionOf(reason) {
  return ATTENTION[reason] ?? { name: words(reason), colour: "amber", meaning: "" };
}

/** @param {string} time */
export function ago(time) {
  return [ageOf(time), " ago"];
}

/** @param {Api.Status} status as a cell of a list, which claims nothing about a connection that cannot be known */
export function briefStatus({ connected, attention, lastSeen }) {
  const badges = [
    connected && badge("Connected", "green"),
    ...attention.map(attentionOf).map(({ name, colour }) => badge(name, colour)),
  ].filter(Boolean);
  if (badges.length === 0) {
    return lastSeen ? ["Seen ", ...ago(lastSeen)] : muted("Not seen");
  }
  return [row(badges), !connected && lastSeen && h("small", {}, "Seen ", ago(lastSeen))];
}
