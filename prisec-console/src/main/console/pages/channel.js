import { deleteChannel, editChannel } from "../dialogs/channel.js";
import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { addressOf, remember } from "../lib/routes.js";
import { readVersion } from "../lib/versions.js";
import { groupLink, levelBadge, linkTo, suiteBadge, verbatim } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { completeValuesOf, field, liveForm, select, timeInput } from "../ui/forms.js";
import { card, facts, pageHeader, panel, row } from "../ui/layout.js";
import { live } from "../ui/live.js";
import { clientsCard, proofCard } from "./proofs.js";
import { rightsList } from "./rights.js";

/** @type {import("../ui/forms.js").Option[]} */
const ROLES = [
  ["", "All with a level"],
  ["READER", "Those that can read"],
  ["WRITER", "Those that can write"],
];

/** @param {import("../lib/routes.js").Visit} visit */
export async function channelPage(visit) {
  const { id, query } = visit;
  const state = await live(visit, async () => {
    /** @type {import("../lib/versions.js").Version<Api.Channel>} */
    const version = await readVersion(path`channels/${id}`);
    /** @type {Api.Environment} */
    const { timeZone = "UTC" } = await get(path`environments/${version.value.environment}`);
    return { version, channel: version.value, timeZone };
  });
  const question = liveForm(
    { class: "filters with-hints", role: "search" },
    (values) => {
      remember(`channels/${id}`, values);
      rights.restart();
    },
    field("Devices", select("role", ROLES, query.role)),
    field(
      "At (optional)",
      timeInput("at", query.at),
      state.view(({ timeZone }) => `In ${timeZone} time. Blank for now.`),
    ),
  );
  const rights = rightsList("channels", id, () => completeValuesOf(question));
  const trail = h("a", { href: addressOf("audit", { channel: id }) }, "Open its audit trail");
  return [
    state.view(({ version, channel }) => [header(version), summary(channel)]),
    proofCard(id),
    clientsCard(
      id,
      state.view(({ channel }) => clientsNote(channel)),
    ),
    card(
      { title: "Who can read it", note: state.view(({ channel }) => readersNote(channel)), actions: trail },
      question,
      rights,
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
  return panel(
    facts({
      Environment: linkTo("environments", channel.environment),
      Kind: words(channel.kind),
      Except: channel.except?.map((filter) => h("div", {}, verbatim(filter))),
      "To write": levelBadge(channel.write),
      "To read": levelBadge(channel.read),
      "Protected as": channel.protectAs && levelBadge(channel.protectAs),
      "Only these writers": listed(channel.writers),
      "Only these readers": listed(channel.readers),
      "Only these suites": channel.suites && row(channel.suites.map(suiteBadge)),
    }),
  );
}

/** @param {string[] | undefined} entries devices, owners and groups */
function listed(entries) {
  if (entries?.length === 0) {
    return "Nobody";
  }
  return entries?.map((entry, index) => [
    index > 0 && ", ",
    entry.startsWith("group:") ? groupLink(entry.slice("group:".length)) : entry,
  ]);
}

/** @param {Api.Channel} channel */
function clientsNote({ proveWriter }) {
  return `${proveWriter ? "A" : "Once proofs are on, a"} device with an old client is refused with NEEDS_PROOF.`;
}

/** @param {Api.Channel} channel */
function readersNote({ environment, topic }) {
  const ownTopics = topic.includes("{reader}") ? " Each reads only the topics with its own id." : "";
  return `Devices with no level in ${environment} at the time are blocked, and are not listed.${ownTopics}`;
}
