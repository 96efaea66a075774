import { deleteGroup, editMembers } from "../dialogs/group.js";
import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { readVersion } from "../lib/versions.js";
import { linkTo } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { card, emptyState, pageHeader } from "../ui/layout.js";
import { live } from "../ui/live.js";
import { paged } from "../ui/table.js";
import { levelsCard } from "./level-lists.js";
import { weekCard } from "./week.js";

/** @param {import("../lib/routes.js").Visit} visit */
export async function groupPage(visit) {
  const { id } = visit;
  const version = await live(visit, () => readVersion(path`groups/${id}`));
  return [
    version.view(header),
    card({ title: "Members" }, members(id)),
    levelsCard("group", id, "They count for members who have no level of their own at the time."),
    weekCard("group", id),
  ];
}

/** @param {import("../dialogs/group.js").Version} version */
function header(version) {
  const { id, users } = version.value;
  return pageHeader({
    parent: ["Groups", "groups"],
    title: id,
    lead: [`A group of ${count(users.length, "user")}. A channel lists it as `, h("code", {}, `group:${id}`), "."],
    actions: [
      button("Edit members", () => editMembers(version), { needs: "admin" }),
      button("Delete", () => deleteGroup(version), { needs: "admin", look: "danger" }),
    ],
  });
}

/** @param {string} id */
function members(id) {
  /**
   * The gateway gives all at once, and there may be thousands.
   * @param {{ limit: number, after?: string }} paging
   */
  async function fetchPage({ limit, after = "" }) {
    /** @type {Api.Group} */
    const { users } = await get(path`groups/${id}`);
    const rest = users.filter((user) => user > after);
    const items = rest.slice(0, limit);
    return { items, next: rest.length > limit ? String(items.at(-1)) : null, total: users.length };
  }

  return paged(
    60,
    fetchPage,
    ({ items }) =>
      h(
        "ul",
        { class: "names" },
        items.map((user) => h("li", { "data-key": user }, linkTo("users", user))),
      ),
    () => emptyState("No members", "Edit the members to add some."),
  );
}
