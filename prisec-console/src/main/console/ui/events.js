import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { linkTo, timeOf } from "./badges.js";
import { select } from "./forms.js";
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
  MEMBER_ADDED: "Added to a group",
  MEMBER_REMOVED: "Removed from a group",
  HOURS_BEGAN: "A level’s hours began",
  HOURS_ENDED: "A level’s hours ended",
  ENROLMENT_OPENED: "Enrolment code issued",
  ENROLMENT_CANCELLED: "Enrolment code cancelled",
  CREDENTIALS_CONFIRMED: "New credentials first used",
  SUITES_DECLARED: "Client declared its suites",
  TOKEN_NARROWED: "Token lost a scope",
  LOGIN_FAILED: "Login failed",
  TRAIL_CHAINED: "Older events added to the trail’s chain",
  TRAIL_BROKEN: "Tampering found in the trail",
  CHANGE_LOST: "Change lost in a restore",
};

/** The codes that can be filtered by, under their headings. */
const CODES = {
  "Levels and hours": ["LEVEL_SET", "LEVEL_REMOVED", "LEVEL_EXPIRED", "HOURS_BEGAN", "HOURS_ENDED"],
  Groups: ["GROUP_CREATED", "GROUP_DELETED", "MEMBER_ADDED", "MEMBER_REMOVED"],
  Enrolment: ["ENROLMENT_OPENED", "ENROLMENT_CODE_USED", "ENROLMENT_CANCELLED"],
  Credentials: [
    "CREDENTIALS_ISSUED",
    "CREDENTIALS_ROTATED",
    "CREDENTIALS_CONFIRMED",
    "CREDENTIALS_REVOKED",
    "SUITES_DECLARED",
    "OSCORE_ISSUED",
    "OSCORE_REVOKED",
  ],
  "Sign-on and tokens": ["SIGNED_IN", "LOGIN_FAILED", "TOKEN_CREATED", "TOKEN_NARROWED", "TOKEN_REVOKED"],
  Site: [
    "DEVICE_SAVED",
    "DEVICE_DELETED",
    "CHANNEL_SAVED",
    "CHANNEL_DELETED",
    "ENVIRONMENT_SAVED",
    "ENVIRONMENT_DELETED",
    "POLICY_SAVED",
  ],
  Gateway: [
    "RETAINED_CLEARED",
    "SESSION_ENDED",
    "BACKUP_TAKEN",
    "MASTER_KEY_ROTATED",
    "OLDER_DATABASE_ACCEPTED",
    "CHANGE_LOST",
    "TRAIL_CHAINED",
    "TRAIL_BROKEN",
  ],
};

/**
 * The control that filters the trail by `code`.
 * @param {string} [value] any other code is added to the options
 */
export function codeChoice(value) {
  const isListed = Object.values(CODES).some((codes) => codes.includes(value ?? ""));
  const control = select("code", [["", "Any"]], isListed ? undefined : value);
  for (const [label, codes] of Object.entries(CODES)) {
    const options = codes.map((code) =>
      h("option", { value: code, selected: code === value }, TITLES[code] ?? words(code)),
    );
    control.append(h("optgroup", { label }, options));
  }
  return control;
}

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
