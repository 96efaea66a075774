import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { linkTo, timeOf } from "./badges.js";
import { icon } from "./icons.js";

/** @typedef {{ name: string, colour: string, sign: import("./icons.js").IconName }} Look */

/** @type {Look} */
const CHANGE = { name: "Change", colour: "blue", sign: "change" };

/** @type {Record<string, Look>} */
export const EVENT_TYPES = {
  CHANGE,
  GRANT: { name: "Key granted", colour: "green", sign: "yes" },
  REFUSAL: { name: "Refused", colour: "red", sign: "no" },
  RETIREMENT: { name: "Key retired", colour: "amber", sign: "key" },
  REVOCATION: { name: "Key revoked", colour: "red", sign: "key" },
  DESTRUCTION: { name: "Key destroyed", colour: "grey", sign: "key" },
};

/** @type {Record<string, string>} for the codes that do not read well as they are */
const TITLES = {
  RETAINED_CLEARED: "Retained topics cleared",
  SESSION_ENDED: "Broker session ended",
  NEEDS_PROOF: "Refused: its client has no proofs",
  BECAME_PROVEN: "Key revoked: proofs were turned on",
  RETAINED_QUOTA: "Over its quota of retained values",
  QUEUED_QUOTA: "Over its quota of queued messages",
  SUBSCRIPTIONS_QUOTA: "Over its quota of subscriptions",
};

/** @param {Api.Event} event */
export function eventTitle({ type, code }) {
  if (TITLES[code]) {
    return TITLES[code];
  }
  if (type === "GRANT") {
    return `${words(code)} key granted`;
  }
  return type === "CHANGE" ? words(code) : `${EVENT_TYPES[type]?.name ?? words(type)}: ${words(code).toLowerCase()}`;
}

/** @param {Api.Event} event */
export function eventSign({ type }) {
  const { colour, sign } = EVENT_TYPES[type] ?? CHANGE;
  return h("span", { class: `sign ${colour}` }, icon(sign));
}

/** @param {Api.Event[]} events */
export function feed(events) {
  return h("ol", { class: "feed" }, events.map(entry));
}

/** @param {Api.Event} event */
function entry(event) {
  const { device, channel, suite, detail } = event;
  // The trail keeps a saved device or channel as JSON, which the audit page shows.
  const extra = suite ?? (detail.startsWith("{") || event.type === "REFUSAL" ? null : detail);
  const about = [
    device && linkTo("devices", device),
    device && channel && " on ",
    channel && linkTo("channels", channel),
  ];
  return h(
    "li",
    { "data-key": event.id },
    eventSign(event),
    h("div", {}, h("strong", {}, eventTitle(event)), h("p", {}, about), extra && h("p", { class: "muted" }, extra)),
    timeOf(event.time),
  );
}
