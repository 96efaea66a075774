import { ask } from "../lib/api.js";
import { count, nextLevel, whole } from "../lib/format.js";
import { may } from "../lib/session.js";
import { bullets, notice, stack } from "../ui/layout.js";

const RIGHTS_SHOWN = 16;
const together = new Intl.ListFormat("en-GB");

/**
 * What a change would do, as the gateway finds by rehearsing it.
 * @param {object} change the body of a rights preview
 */
export async function consequencesOf(change) {
  if (!may("admin")) {
    return notice("info", "Keys follow the change at once. To see its effect beforehand you need the scope admin.");
  }
  /** @type {Api.RightsPreview} */
  const preview = await ask("rights/preview", change, { limit: RIGHTS_SHOWN });
  const { afterwards, removals = [], warnings = [] } = preview;
  return stack(
    removals.length > 0 && notice("warning", "These go with it:", bullets(removals.map(({ detail }) => detail))),
    warnings.map((warning) => notice("warning", `${warning}.`)),
    rightsAndKeys(preview),
    afterwards && notice("info", `When this level ends, what counts is ${nextLevel(afterwards)}.`),
  );
}

/** @param {Api.RightsPreview} preview */
export function rightsAndKeys(preview) {
  const { items, rightsLost, rightsGained, keysRetired, keysRevoked } = preview;
  const unlisted = rightsLost + rightsGained - items.length;
  const lines = [
    ...rightsInWords(items),
    unlisted > 0 &&
      `${count(unlisted, "more right")} will change: ${whole(rightsLost)} lost and ${whole(rightsGained)} gained in all.`,
    keysRetired > 0 && `${count(keysRetired, "key")} will be retired. Writers take new ones by themselves.`,
    keysRevoked > 0 &&
      `${count(keysRevoked, "key")} will be revoked for good. Readers then refuse its messages, queued and retained ones too.`,
  ].filter((line) => line !== false);
  return lines.length === 0
    ? notice("info", "No rights and no keys will change for now.")
    : notice(rightsLost + keysRevoked > 0 ? "warning" : "good", bullets(lines));
}

/** @param {Api.RightsPreview["items"]} rights */
function rightsInWords(rights) {
  /** @type {Map<string, string[]>} */
  const channelsByClause = new Map();
  for (const { device, channel, role, change } of rights) {
    const clause = `${device} will ${change === "LOST" ? "no longer" : "be able to"} ${role === "READER" ? "read" : "write"}`;
    channelsByClause.set(clause, [...(channelsByClause.get(clause) ?? []), channel]);
  }
  return [...channelsByClause].map(([clause, channels]) => `${clause} ${together.format(channels)}.`);
}
