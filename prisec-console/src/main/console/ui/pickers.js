import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { may } from "../lib/session.js";
import { byId, field, input, select } from "./forms.js";

const MOST_OPTIONS = 200;

/**
 * A list of the environments. It is a text field if there are too many, or if the token may not list them.
 * @param {string} [value]
 * @param {string} [none] the text for choosing none; without it, one must be chosen
 */
export async function environmentChoice(value, none) {
  /** @type {Api.Page<Api.Environment> | null} */
  const page = may("read") ? await get("environments", { limit: MOST_OPTIONS }) : null;
  /** @type {import("./forms.js").Option[]} */
  const blank = none ? [["", none]] : [];
  const control =
    page?.next === null
      ? select("environment", [...blank, ...byId(page.items)], value)
      : input("environment", { value, placeholder: "Whole id" });
  control.required = !none;
  return control;
}

/** A list of the groups, or a text field as for the environments. */
export async function groupChoice() {
  /** @type {Api.Page<Api.GroupSummary> | null} */
  const page = may("read") ? await get("groups", { limit: MOST_OPTIONS }) : null;
  if (page?.items.length === 0) {
    throw new Error("there are no groups yet; add one on the Groups page first");
  }
  const control = page?.next === null ? select("group", byId(page.items)) : input("group", { placeholder: "Whole id" });
  control.required = true;
  return control;
}

let listsMade = 0;

/**
 * It suggests the browser's time zones, and takes any other, since the gateway may know more.
 * @param {string} value
 */
export function timeZoneField(value = "UTC") {
  const zones = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])].map((zone) =>
    h("option", { value: zone }),
  );
  const list = h("datalist", { id: `time-zones-${++listsMade}` }, zones);
  const control = input("timeZone", { value, required: true, list: list.id });
  const element = field("Time zone", control, "Such as Europe/Lisbon. The hours of its levels are in this zone.");
  element.append(list);
  return Object.assign(element, { control });
}
