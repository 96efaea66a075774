import { deleteChannel, editChannel } from "../dialogs/channel.js";
import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { addressOf } from "../lib/routes.js";
import { readVersion } from "../lib/versions.js";
import { levelBadge, linkTo, suiteBadge } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { card, facts, pageHeader, panel, row } from "../ui/layout.js";
import { live } from "../ui/live.js";
import { clientsCard, proofCard } from "./proofs.js";
import { rightsList } from "./rights.js";

/** @param {import("../lib/routes.js").Visit} visit */
export async function channelPage(visit) {
  const { id } = visit;
  /** @type {import("../ui/live.js").Live<import("../lib/versions.js").Version<Api.Channel>>} */
  const version = await live(visit, () => readVersion(path`channels/${id}`));
  const trail = h("a", { href: addressOf("audit", { channel: id }) }, "Open its audit trail");
  return [
    version.view((shown) => [header(shown), summary(shown.value)]),
    proofCard(id),
    clientsCard(
      id,
      version.view(({ value }) => clientsNote(value)),
    ),
    card(
      { title: "Who can read it", note: version.view(({ value }) => readersNote(value)), actions: trail },
      rightsList("channels", id),
    ),
  ];
}

/** @param {import("../lib/versions.js").Version<Api.Channel>} version */
function header(version) {
  return pageHeader({
    parent: ["Channels", "channels"],
    title: version.value.id,
    lead: h("code", {}, version.value.topic),
    actions: [
      button("Edit", () => editChannel(version), { needs: "admin" }),
      button("Delete", () => deleteChannel(version), { needs: "admin", look: "danger" }),
    ],
  });
}

/** @param {Api.Channel} channel */
function summary(channel) {
  const listed = (/** @type {string[] | undefined} */ ids) => ids && (ids.join(", ") || "Nobody");
  return panel(
    facts({
      Environment: linkTo("environments", channel.environment),
      Kind: words(channel.kind),
      "To write": levelBadge(channel.write),
      "To read": levelBadge(channel.read),
      "Protected as": channel.protectAs && levelBadge(channel.protectAs),
      "Only these writers": listed(channel.writers),
      "Only these readers": listed(channel.readers),
      "Only these suites": channel.suites && row(channel.suites.map(suiteBadge)),
    }),
  );
}

/** @param {Api.Channel} channel */
function clientsNote({ proveWriter }) {
  return `${proveWriter ? "A" : "Once proofs are on, a"} device with an old client is refused with NEEDS_PROOF.`;
}

/** @param {Api.Channel} channel */
function readersNote({ environment, topic }) {
  const ownTopics = topic.includes("{reader}") ? " Each reads only the topics with its own id." : "";
  return `Listed are the devices with a level in ${environment}; all others are blocked.${ownTopics}`;
}
