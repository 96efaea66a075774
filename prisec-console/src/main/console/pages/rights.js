import { explainRight } from "../dialogs/access.js";
import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { levelBadge, linkTo, suiteBadge } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { icon } from "../ui/icons.js";
import { emptyState } from "../ui/layout.js";
import { paged, table } from "../ui/table.js";

/**
 * Who can read what, for one device or for one channel.
 * @param {"devices" | "channels"} section
 * @param {string} id
 */
export function rightsList(section, id) {
  /** @type {Record<string, (right: Api.Right) => import("../lib/dom.js").Content>} */
  const first =
    section === "devices"
      ? { Channel: ({ channel, topic }) => [linkTo("channels", channel), h("small", {}, topic)] }
      : { Device: ({ device }) => linkTo("devices", device), Level: ({ level }) => levelBadge(level) };
  return paged(
    25,
    (paging) => get(path`${section}/${id}/rights`, paging),
    (/** @type {Api.Page<Api.Right>} */ { items }) =>
      table(items, {
        ...first,
        Reads: (right) => (right.read ? h("span", { class: "yes" }, icon("yes"), "Yes") : whyNot(right, "read")),
        Writes: (right) => (right.suite ? suiteBadge(right.suite) : whyNot(right, "write")),
      }),
    () =>
      section === "devices"
        ? emptyState("No channels", "Give it a level in an environment that has some.")
        : emptyState("Nobody", "No device has a level in this channel’s environment."),
  );
}

/**
 * @param {Api.Right} right
 * @param {"read" | "write"} verb
 */
function whyNot(right, verb) {
  const label = `Why not? ${right.device} cannot ${verb} ${right.channel}`;
  return h(
    "span",
    { class: "no" },
    icon("no"),
    "No",
    button("Why not?", () => explainRight(right, verb), { look: "link", label }),
  );
}
