import { deleteChannel, editChannel } from "../dialogs/channel.js";
import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { addressOf } from "../lib/routes.js";
import { readVersion } from "../lib/versions.js";
import { levelBadge, linkTo, suiteBadge } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { card, facts, pageHeader, panel, row } from "../ui/layout.js";
import { clientsCard, proofCard } from "./proofs.js";
import { rightsList } from "./rights.js";

/** @param {import("../lib/routes.js").Visit} visit */
export async function channelPage({ id, reload }) {
  const version = await readVersion(path`channels/${id}`);
  /** @type {Api.Channel} */
  const channel = version.value;
  const listed = (/** @type {string[] | undefined} */ ids) => ids && (ids.join(", ") || "Nobody");
  const ownTopics = channel.topic.includes("{reader}") ? " Each reads only the topics with its own id." : "";
  const trail = h("a", { href: addressOf("audit", { channel: id }) }, "Open its audit trail");
  return [
    pageHeader({
      parent: ["Channels", "channels"],
      title: id,
      lead: h("code", {}, channel.topic),
      actions: [
        button("Edit", () => editChannel(version, reload), { needs: "admin" }),
        button("Delete", () => deleteChannel(version), { needs: "admin", look: "danger" }),
      ],
    }),
    panel(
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
    ),
    proofCard(channel),
    clientsCard(channel),
    card(
      {
        title: "Who can read it",
        note: `Listed are the devices with a level in ${channel.environment}; all others are blocked.${ownTopics}`,
        actions: trail,
      },
      rightsList("channels", id),
    ),
  ];
}
