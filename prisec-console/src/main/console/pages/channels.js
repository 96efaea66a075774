import { addChannel } from "../dialogs/channel.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, words } from "../lib/format.js";
import { levelBadge, linkTo } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { emptyState, pageHeader, panel } from "../ui/layout.js";
import { paged, table } from "../ui/table.js";
import { proofCell } from "./proofs.js";

export function channelsPage() {
  return [
    pageHeader({
      title: "Channels",
      lead: "Sets of topics, each with the least level that it takes to write and to read them.",
      actions: button("Add a channel", () => addChannel(), { needs: "admin", look: "primary" }),
    }),
    panel(channelList()),
  ];
}

/** @param {string} [environment] */
export function channelList(environment) {
  return paged(
    25,
    (paging) => get("proofs", { environment, ...paging }),
    (/** @type {Api.Page<{ channel: Api.Channel, proofs: Api.ChannelProof[] }>} */ { items }) =>
      table(
        items.map(({ channel, proofs }) => ({ ...channel, proofs })),
        {
          Channel: ({ id }) => linkTo("channels", id),
          Topic: ({ topic, except }) => [
            h("code", {}, topic),
            except && h("small", {}, `with ${count(except.length, "exception")}`),
          ],
          ...(environment ? {} : { Environment: (channel) => linkTo("environments", channel.environment) }),
          Kind: ({ kind }) => words(kind),
          "To write": ({ write, writers }) => [levelBadge(write), listNote(writers)],
          "To read": ({ read, readers }) => [levelBadge(read), listNote(readers)],
          Proof: proofCell,
        },
      ),
    () => emptyState("No channels yet", "Nothing can be sealed on a topic until a channel covers it."),
  );
}

/** @param {string[] | undefined} ids */
function listNote(ids) {
  return ids && h("small", {}, ids.length > 0 ? "and listed" : "but nobody is listed");
}
