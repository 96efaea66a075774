import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, whole, words } from "../lib/format.js";
import { badge, linkTo, proofBadge, suiteBadge } from "../ui/badges.js";
import { region } from "../ui/feedback.js";
import { card, disclosure, muted, notice, row, stack } from "../ui/layout.js";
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
 * @param {string} id
 * @returns {Promise<Api.ChannelProof[]>}
 */
async function proofsOf(id) {
  return (await get(path`channels/${id}/proofs`)).proofs;
}

/**
 * For a list of channels: the commonest proof, with the reason on hover.
 * @param {Api.Channel} channel
 */
export function proofCell({ id, proveWriter }) {
  if (!proveWriter) {
    return [badge("Not proven", "amber"), h("small", {}, "A reader can forge")];
  }
  return region(async () => {
    const [proof, ...others] = await proofsOf(id);
    if (!proof) {
      return [badge("Proven", "green"), h("small", {}, "No writer yet")];
    }
    const note = `${count(proof.bytes, "byte")}${others.length > 0 ? " on most keys" : ""}`;
    return h("div", { title: proof.why }, proofBadge(proof), h("small", {}, note));
  });
}

/** @param {Api.Channel} channel */
export function proofCard({ id, proveWriter }) {
  const title = "Proof of the writer";
  if (!proveWriter) {
    const advice = "Once its devices are ready, edit the channel and turn proofs on. You see the effects first.";
    return card({ title }, notice("warning", h("strong", {}, "Any reader can seal in a writer’s name. "), advice));
  }
  const proofs = region(async () => {
    const found = await proofsOf(id);
    return found.length === 0
      ? muted("No device can write it yet. The gateway chooses a proof for each key.")
      : table(found, {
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
  return card({ title, note: "What each message carries, so that no reader can seal in a writer’s name." }, proofs);
}

/** @param {Api.Channel} channel */
export function clientsCard({ id, proveWriter }) {
  const note = proveWriter
    ? "A device with an old client is refused with NEEDS_PROOF."
    : "Once proofs are on, a device with an old client is refused with NEEDS_PROOF.";
  const content = region(async () => {
    /** @type {Api.Clients} */
    const { byState } = await get(path`channels/${id}/clients`, { state: "READY", limit: 1 });
    const total = (/** @type {string[]} */ states) => states.reduce((sum, state) => sum + (byState[state] ?? 0), 0);
    const ready = `Known to be ready: ${count(total(["READY"]), "device")}.`;
    return stack(
      total(AT_RISK) > 0 ? [muted(ready), clientList(id, AT_RISK)] : notice("good", `None. ${ready}`),
      total(EXEMPT) > 0 && disclosure(`Need not ask: ${count(total(EXEMPT), "device")}`, clientList(id, EXEMPT)),
    );
  });
  return card({ title: "Devices that may not be ready for proofs", note }, content);
}

/**
 * @param {string} id
 * @param {string[]} states
 */
function clientList(id, states) {
  return paged(
    10,
    (paging) => get(path`channels/${id}/clients`, { state: states.join(), ...paging }),
    (/** @type {Api.Clients} */ { items }) =>
      table(items, {
        Device: ({ device }) => linkTo("devices", device),
        Roles: ({ roles }) => words(roles.join(", ")),
        Client({ state }) {
          const [name, colour, meaning] = STATES[state] ?? [words(state), "grey", ""];
          return [badge(name, colour), h("small", {}, meaning)];
        },
      }),
    () => muted("None."),
  );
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
