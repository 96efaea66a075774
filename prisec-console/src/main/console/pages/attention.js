import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { addressOf } from "../lib/routes.js";
import { card, muted } from "../ui/layout.js";
import { ATTENTION } from "../ui/status.js";

/** @type {[Api.Attention, string][]} */
const REASONS = [
  ["SILENT", "silent"],
  ["FAILING_LOGINS", "with failing logins"],
  ["LOW_BATTERY", "with a low battery"],
  ["NEVER_SEEN", "never seen"],
];

/** @param {Api.StatusSummary} summary */
export function needsAttention({ attention, devicesWithCredentials, devicesConnected }) {
  const links = REASONS.filter(([reason]) => attention[reason]).map(([reason, text]) =>
    h(
      "a",
      { class: `attention ${ATTENTION[reason].colour}`, href: addressOf("devices", { attention: reason }) },
      `${count(attention[reason] ?? 0, "device")} ${text}`,
    ),
  );
  const note = devicesConnected === null && "With an outside broker, failing logins cannot be known.";
  return (
    (links.length > 0 || devicesWithCredentials > 0) &&
    card({
      title: "Needs attention",
      note,
      actions: links.length > 0 ? links : muted("Nothing that the gateway knows of."),
    })
  );
}
