import { get } from "../lib/api.js";
import { may } from "../lib/session.js";
import { byId, input, select } from "./forms.js";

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
