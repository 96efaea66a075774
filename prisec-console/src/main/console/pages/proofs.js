import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, whole, words } from "../lib/format.js";
import { badge, linkTo, proofBadge, suiteBadge } from "../ui/badges.js";
import { card, disclosure, muted, notice, row } from "../ui/layout.js";
import { region } from "../ui/live.js";
import { paged, table } from "../ui/table.js";

const AT_RISK = ["OLD_CLIENT", "NOT_ASKED"];
const EXEMPT = ["SEND_ONLY", "OSCORE", "NO_CREDENTIALS"];

/** @type {Record<string, [name: string, colour: string, meaning: string]>} */
const STATES = {
  OLD_CLIENT: ["Old client", "red", "It asked without proofs. Upgrade its client or firmware."],
  NOT_ASKED: ["Has not asked", "amber", "No request since the gateway’s upgrade, or since it got its credentials."],
  SEND_ONLY: ["Send-only", "grey", "The gateway seals its reports."],
  OSCORE: ["OSCORE", "grey", "The gateway seals and opens for it."],
  NO_CREDENTIALS: ["No credentials", "grey", "It cannot ask yet."],
};

/**
 * For a list of channels: the commonest proof, with the reason on hover.
 * @param {Api.Channel & { proofs: Api.ChannelProof[] }} channel
 */
export function proofCell({ proveWriter, proofs: [proof, ...others] }) {
  if (!proveWriter) {
    return [badge("Not proven", "amber"), h("small", {}, "A reader can forge")];
  }
  if (!proof) {
    return [badge("Proven", "green"), h("small", {}, "No writer yet")];
  }
  const note = `${count(proof.bytes, "byte")}${others.length > 0 ? " on most keys" : ""}`;
  return h("div", { title: proof.why }, proofBadge(proof), h("small", {}, note));
}

/** @param {string} id of a channel */
export function proofCard(id) {
  const content = region(async () => {
    /** @type {{ proveWriter: boolean, proofs: Api.ChannelProof[] }} */
    const { proveWriter, proofs } = await get(path`channels/${id}/proofs`);
    if (!proveWriter) {
      const advice = "Once its devices are ready, edit the channel and turn proofs on. You see the effects first.";
      return notice("warning", h("strong", {}, "Any reader can seal in a writer’s name. "), advice);
    }
    return proofs.length === 0
      ? muted("No device can write it yet. The gateway chooses a proof for each key.")
      : table(proofs, {
          Proof: proofBadge,
          Bytes: ({ bytes }) => whole(bytes),
          "In suite": ({ suite }) => suiteBadge(suite),
          "Active keys": ({ activeKeys, writer }) => [
            activeKeys === 0 ? "None" : whole(activeKeys),
            h("small", {}, `${activeKeys === 0 ? "next for" : "newest by"} ${writer}`),
          ],
          Why: ({ why }) => why,
        });
  });
  const note = "A proof in each message keeps readers from sealing in a writer’s name.";
  return card({ title: "Proof of the writer", note }, content);
}

/**
 * @param {string} id of a channel
 * @param {import("../lib/dom.js").Content} note
 */
export function clientsCard(id, note) {
  /** @type {(states: string[]) => (paging: import("../lib/routes.js").Query) => Promise<Api.Clients>} */
  const clientsIn = (states) => (paging) => get(path`channels/${id}/clients`, { state: states.join(), ...paging });
  const ready = (/** @type {Api.Clients} */ { byState }) =>
    `Known to be ready: ${count(byState.READY ?? 0, "device")}.`;
  return card(
    { title: "Devices that may not be ready for proofs", note },
    paged(
      10,
      clientsIn(AT_RISK),
      (page) => [muted(ready(page)), clientsTable(page)],
      (page) => notice("good", `None. ${ready(page)}`),
    ),
    paged(10, clientsIn(EXEMPT), clientsTable, () => null, {
      frame: ({ total }, list) => disclosure(`Need not ask: ${count(total, "device")}`, list),
    }),
  );
}

/** @param {Api.Clients} page */
function clientsTable({ items }) {
  return table(items, {
    Device: ({ device }) => linkTo("devices", device),
    Roles: ({ roles }) => words(roles.join(", ")),
    Client({ state }) {
      const [name, colour, meaning] = STATES[state] ?? [words(state), "grey", ""];
      return [badge(name, colour), h("small", {}, meaning)];
    },
  });
}

/** Names the channels whose proveWriter is false, and is empty if there are none. */
export function unprovenChannels() {
  return paged(
    50,
    (paging) => get("channels", { proveWriter: "false", ...paging }),
    (/** @type {Api.Page<Api.Channel>} */ { items }) =>
      notice(
        "warning",
        h("strong", {}, "On these channels, any reader can seal in a writer’s name. "),
        "Open one to see whether its devices are ready for proofs.",
        row(items.map(({ id }) => linkTo("channels", id))),
      ),
    () => null,
  );
}
