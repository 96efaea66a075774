import { addGroup } from "../dialogs/group.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { whole } from "../lib/format.js";
import { environmentsOf } from "../lib/levels.js";
import { remember } from "../lib/routes.js";
import { levelBadge, linkTo } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { levelEnd } from "../ui/countdown.js";
import { field, input, liveForm } from "../ui/forms.js";
import { hoursCell } from "../ui/hours.js";
import { emptyState, muted, pageHeader, panel } from "../ui/layout.js";
import { paged, table } from "../ui/table.js";

const LEVELS_SHOWN = 3;

/** @param {import("../lib/routes.js").Visit} visit */
export function groupsPage({ query }) {
  let { user } = query;
  const list = groupList(() => user);
  const filters = liveForm(
    { class: "filters", role: "search" },
    (values) => {
      ({ user } = values);
      remember("groups", values);
      list.restart();
    },
    field("Member", input("user", { type: "search", value: user, maxlength: 64, placeholder: "A user’s whole id" })),
  );
  return [
    pageHeader({
      title: "Groups",
      lead: "Users who share levels, and places on channels’ lists.",
      actions: button("Add a group", addGroup, { needs: "admin", look: "primary" }),
    }),
    panel(filters, list),
  ];
}

/** @param {() => string | undefined} member only whose groups are listed */
export function groupList(member) {
  return paged(
    25,
    (paging) => get("groups", { user: member(), ...paging }),
    groupsTable,
    () =>
      member()
        ? emptyState("In no group", "No group has a member with this whole id.")
        : emptyState("No groups yet", "A group gives one level to many users, at all hours or only at some."),
  );
}

/** @param {Api.Page<Api.GroupSummary>} page */
async function groupsTable({ items }) {
  const places = await environmentsOf(items.flatMap(({ levels }) => levels.slice(0, LEVELS_SHOWN)));
  /** @param {Api.PlacedLevel} level */
  const line = ({ level, environment, during, endsAt }) =>
    h(
      "div",
      {},
      levelBadge(level),
      muted(" in ", environment),
      during && h("small", {}, hoursCell(during, places.get(environment))),
      endsAt && h("small", {}, levelEnd(Date.parse(endsAt))),
    );
  return table(items, {
    Group: ({ id }) => linkTo("groups", id),
    Members: ({ userCount }) => whole(userCount),
    Levels: ({ levels }) => [
      levels.length === 0 ? muted("None") : levels.slice(0, LEVELS_SHOWN).map(line),
      levels.length > LEVELS_SHOWN && muted(`and ${levels.length - LEVELS_SHOWN} more`),
    ],
  });
}
