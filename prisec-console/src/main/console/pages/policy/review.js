import { momentNote } from "../../dialogs/consequences.js";
import { ask } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { badge, suiteBadge } from "../../ui/badges.js";
import { openDialog } from "../../ui/dialog.js";
import { bullets, notice } from "../../ui/layout.js";
import { preview } from "../../ui/preview.js";
import { paged, table } from "../../ui/table.js";
import { differences } from "./draft.js";

const EFFECTS_SHOWN = 8;

/** Each request makes the gateway weigh every device, so one fetches many pages. */
const EFFECTS_FETCHED = 1000;

/**
 * Shows who a policy would affect before it can be saved.
 * @param {{ title: string, confirm: string, submit: () => unknown }} dialog
 * @param {Api.Policy} before
 * @param {Api.Policy} after
 * @param {import("../../lib/dom.js").Content} [warning]
 */
export async function review(dialog, before, after, warning) {
  let danger = false;
  const effect = await preview(async () => {
    /** @type {Api.PolicyPreview} */
    const first = await ask("policy/preview", after, { limit: EFFECTS_FETCHED });
    danger = first.devicesLockedOut > 0;
    return effectsOf(after, first);
  });
  const lines = differences(before, after);
  openDialog(
    { ...dialog, wide: true, danger },
    warning,
    lines.length > 0 ? bullets(lines) : h("p", {}, "It is the same as the policy in force."),
    effect,
  );
}

/**
 * @param {Api.Policy} after
 * @param {Api.PolicyPreview} fetched the first of its effects
 */
function effectsOf(after, fetched) {
  const effects = [...fetched.items];

  /** @param {{ limit: number, after?: string }} paging */
  async function fetchPage({ limit, after: position = "0" }) {
    const end = Number(position) + limit;
    if (end > effects.length && fetched.next !== null) {
      fetched = await ask("policy/preview", after, { limit: EFFECTS_FETCHED, after: fetched.next });
      effects.push(...fetched.items);
    }
    return { items: effects.slice(end - limit, end), next: end < effects.length || fetched.next ? String(end) : null };
  }

  const { devicesChanged, devicesLockedOut } = fetched;
  const list = paged(EFFECTS_SHOWN, fetchPage, effectsTable, () =>
    notice("good", "No device would change suite or be locked out."),
  );
  // The list draws its rows later, and the preview is stale if they change.
  list.dataset.effects = JSON.stringify(effects);
  return [
    devicesLockedOut > 0 &&
      notice(
        "bad",
        h("strong", {}, `${count(devicesLockedOut, "device")} would be locked out`),
        " of a channel, with no suite left.",
      ),
    devicesChanged > 0 &&
      notice(
        "info",
        h("strong", {}, `${count(devicesChanged, "device")} would change suite.`),
        " Their keys are retired at once, and they take new ones by themselves.",
      ),
    list,
    momentNote(),
  ];
}

/** @param {Api.Page<Api.PolicyEffect>} page */
function effectsTable({ items }) {
  return table(items, {
    Device: ({ device }) => device,
    Channel: ({ channel }) => channel,
    Now: ({ before, role }) => (before ? suiteBadge(before) : badge(role === "READER" ? "Reads" : "No suite")),
    Then: ({ after }) => (after ? suiteBadge(after) : badge("Locked out", "red")),
  });
}
