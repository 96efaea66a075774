import { h } from "../lib/dom.js";
import { bullets, notice } from "../ui/layout.js";

/**
 * Heads a form that is shown again, because someone else has saved first.
 * @param {import("../lib/versions.js").Conflict<unknown>} conflict
 */
export function conflictNotice({ theirs }) {
  return h(
    "div",
    { role: "alert" },
    notice(
      "warning",
      h("strong", {}, "Nothing was saved, because someone else has changed it meanwhile."),
      bullets(theirs.map(([name, value]) => `They set ${name} to ${shownValue(value)}.`)),
      h("p", {}, "The form now has their changes with yours on top. Check it, and save again."),
    ),
  );
}

/** @param {unknown} value */
export function shownValue(value) {
  if (typeof value === "boolean") {
    return value ? "on" : "off";
  }
  if (Array.isArray(value)) {
    return value.join(", ") || "nobody";
  }
  return typeof value === "object" ? JSON.stringify(value) : String(value ?? "its default");
}
