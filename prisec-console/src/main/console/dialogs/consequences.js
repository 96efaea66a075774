import { ask } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, nextLevel, sentence, whole } from "../lib/format.js";
import { possibleLevels } from "../lib/levels.js";
import { may } from "../lib/session.js";
import { bullets, muted, notice, stack } from "../ui/layout.js";
import { drifting } from "../ui/preview.js";

/**
 * The body of a rights preview.
 * @typedef {Partial<Record<Api.Kind | "action" | "environment", string>> & { during?: Api.Window[], to?: object }} Change
 */

const RIGHTS_SHOWN = 16;
const together = new Intl.ListFormat("en-GB");

/**
 * What a change would do, as the gateway finds by rehearsing it.
 * @param {Change} change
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
    (await involvesHours(change))
      ? notice(
          "warning",
          "Hours are involved, and this preview is only of this moment. Rights at other hours may change.",
        )
      : !change.device && momentNote(),
    afterwards && notice("info", `When this level ends, what counts is ${nextLevel(afterwards)}.`),
  );
}

/**
 * @param {Api.ChannelPreview} preview
 * @param {boolean | undefined} proveWriter
 */
export function channelConsequences({ rights, warnings, proofs: [next], keysRetired, keysRevoked }, proveWriter) {
  return [
    warnings.length > 0 && notice("warning", bullets(warnings.map(sentence))),
    rightsAndKeys({ ...rights, keysRetired, keysRevoked }),
    momentNote(),
    proveWriter && next && h("p", {}, drifting(h("strong", {}, `The next key of ${next.writer}. `), next.why)),
  ];
}

/** For a change that reaches too many devices to tell whether any has a level with hours. */
export function momentNote() {
  return muted("This preview is of this moment. Where a level has hours, the effect at other hours may differ.");
}

/** @param {Change} change */
async function involvesHours({ group, user, device, environment, during, to }) {
  /** @type {[Api.Kind, string | undefined][]} */
  const holders = [
    ["group", group],
    ["user", user ?? Object(to).owner],
    ["device", device],
  ];
  const levels = await Promise.all(holders.map(([kind, id]) => (id ? possibleLevels(kind, id) : [])));
  return during || levels.flat().some((level) => level.during && (!environment || level.environment === environment));
}

/** @param {Api.RightsPreview} preview */
function rightsAndKeys(preview) {
  const { items, rightsLost, rightsGained, keysRetired, keysRevoked } = preview;
  const unlisted = rightsLost + rightsGained - items.length;
  const lines = [
    ...rightsInWords(items),
    unlisted > 0 &&
      `${count(unlisted, "more right")} will change: ${whole(rightsLost)} lost and ${whole(rightsGained)} gained in all.`,
    keysRetired > 0 &&
      h("span", {}, drifting(count(keysRetired, "key")), " will be retired. Writers take new ones by themselves."),
    keysRevoked > 0 &&
      h(
        "span",
        {},
        drifting(count(keysRevoked, "key")),
        " will be revoked for good. Readers then refuse its messages, queued and retained ones too.",
      ),
  ].filter((line) => line !== false);
  return lines.length === 0
    ? notice("info", "No rights and no keys will change at this moment.")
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
