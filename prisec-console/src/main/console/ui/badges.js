import { now } from "../lib/clock.js";
import { h } from "../lib/dom.js";
import { age, count, LEVELS, words } from "../lib/format.js";
import { addressOf } from "../lib/routes.js";
import { icon } from "./icons.js";

/** @typedef {import("../lib/dom.js").Content} Content */

/** @type {Record<string, string>} */
const FAMILY_COLOURS = { AES: "blue", CHACHA20: "green", SPECK128: "amber", ASCON: "violet" };

/** @type {Record<string, string>} */
const GRADE_COLOURS = { "measured here": "green", "measured on the platform": "green", estimated: "amber" };

/**
 * @param {Content} text
 * @param {string} colour
 */
export function badge(text, colour = "grey") {
  return h("span", { class: `badge ${colour}` }, text);
}

/** @param {string} suite */
export function colourOf(suite) {
  return FAMILY_COLOURS[suite.split("-")[0] ?? ""] ?? "grey";
}

/** @param {string} suite */
export function suiteBadge(suite) {
  return badge(suite, colourOf(suite));
}

/** @param {Api.Proof} proof */
export function proofBadge({ form, slots }) {
  if (form === "PLAIN") {
    return badge("Not proven", "amber");
  }
  if (form === "SIGNED") {
    return badge(slots > 0 ? `Signature and ${count(slots, "tag")}` : "Signature", "green");
  }
  return badge(slots > 0 ? count(slots, "tag") : "One reader", "green");
}

/** @param {string} grade */
export function gradeBadge(grade) {
  return badge(grade, GRADE_COLOURS[grade]);
}

/** @param {string} level */
export function levelBadge(level) {
  const rank = LEVELS.indexOf(level);
  const bars = LEVELS.map((_, index) => h("i", { class: index <= rank && "on" }));
  const sign = rank < 0 ? icon("no") : h("span", { class: "bars" }, bars);
  return h("span", { class: rank < 0 ? "level blocked" : "level" }, sign, words(level));
}

/**
 * @param {"devices" | "channels" | "environments" | "groups" | "users"} section
 * @param {string} id
 */
export function linkTo(section, id) {
  return h("a", { href: addressOf(`${section}/${id}`) }, id);
}

/** @param {string} id of a group, where it could be taken for a device's or a user's */
export function groupLink(id) {
  return h("span", { class: "group-link" }, "Group ", linkTo("groups", id));
}

/** @param {string | number} time shown in the browser's zone, with its day unless that is today */
export function timeOf(time) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  const text = date.toLocaleString("en-GB", { timeStyle: "medium", dateStyle: isToday ? undefined : "medium" });
  const exact = typeof time === "string" ? time : date.toISOString();
  return h("time", { datetime: exact, title: exact }, text);
}

/** @param {string} time shown as how long ago it was, and itself on hover */
export function ageOf(time) {
  return h("time", { datetime: time, title: time }, age((now() - Date.parse(time)) / 1000));
}

/** @param {string} name such as a topic, in which every space counts */
export function verbatim(name) {
  return h("code", { class: "verbatim" }, name);
}

/** @param {string} actor a token is shown by its name, with its id on hover */
export function actorOf(actor) {
  return h("span", { title: actor }, actor.replace(/^(token|person) [0-9a-f]{16} /, "$1 "));
}
