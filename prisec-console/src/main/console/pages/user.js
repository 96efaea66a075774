import { get } from "../lib/api.js";
import { profileName } from "../lib/format.js";
import { linkTo } from "../ui/badges.js";
import { card, emptyState, pageHeader } from "../ui/layout.js";
import { paged, table } from "../ui/table.js";
import { groupList } from "./groups.js";
import { levelsCard } from "./level-lists.js";
import { weekCard } from "./week.js";

/**
 * Users are not registered, so every id has a page.
 * @param {import("../lib/routes.js").Visit} visit
 */
export function userPage({ id }) {
  return [
    pageHeader({
      parent: ["Groups", "groups"],
      title: id,
      lead: "A user. Their level counts for each of their devices that has none of its own.",
    }),
    levelsCard("user", id, "Their own level comes first, then a group’s block, then the highest of their groups."),
    weekCard("user", id),
    card(
      { title: "Groups" },
      groupList(() => id),
    ),
    card({ title: "Devices" }, devicesOf(id)),
  ];
}

/** @param {string} owner */
function devicesOf(owner) {
  return paged(
    10,
    (paging) => get("devices", { owner, ...paging }),
    (/** @type {Api.Page<Api.Device>} */ { items }) =>
      table(items, { Device: ({ id }) => linkTo("devices", id), Profile: ({ profile }) => profileName(profile) }),
    () => emptyState("No devices", "No device has this user as its owner."),
  );
}
