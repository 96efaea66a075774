import { addChannel } from "../dialogs/channel.js";
import { deleteEnvironment, editEnvironment } from "../dialogs/environment.js";
import { removeLevel, setLevel } from "../dialogs/levels.js";
import { get, path } from "../lib/api.js";
import { now } from "../lib/clock.js";
import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { addressOf } from "../lib/routes.js";
import { readVersion } from "../lib/versions.js";
import { levelBadge } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { levelEnd } from "../ui/countdown.js";
import { card, emptyState, muted, pageHeader, row } from "../ui/layout.js";
import { live } from "../ui/live.js";
import { paged, table } from "../ui/table.js";
import { channelList } from "./channels.js";
import { membersTable } from "./members.js";

/** @param {import("../lib/routes.js").Visit} visit */
export async function environmentPage(visit) {
  const { id } = visit;
  const version = await live(visit, () => readVersion(path`environments/${id}`));
  const setter = (/** @type {"user" | "device"} */ kind) =>
    button(`Set a ${kind}’s level`, () => setLevel({ kind, environment: id }), { needs: "presence" });
  const devices = paged(
    25,
    (paging) => get("standings", { environment: id, ...paging }),
    (/** @type {Api.Standings} */ { items }) => membersTable(items, id),
    () => emptyState("No devices here", "A device is here when it or its owner has a level."),
  );
  const newChannel = button("Add a channel", () => addChannel(id), { needs: "admin" });
  return [
    version.view(header),
    card(
      {
        title: "Users",
        note: "A user’s level counts for each of their devices that has none of its own.",
        actions: setter("user"),
      },
      users(id),
    ),
    card({ title: "Devices", actions: setter("device") }, devices),
    card({ title: "Channels", actions: newChannel }, channelList(id)),
  ];
}

/** @param {import("../dialogs/environment.js").Version} version */
function header(version) {
  return pageHeader({
    parent: ["Overview", ""],
    title: version.value.id,
    lead: `${words(version.value.type)} environment`,
    actions: [
      button("Change type", () => editEnvironment(version), { needs: "admin" }),
      button("Delete", () => deleteEnvironment(version), { needs: "admin", look: "danger" }),
    ],
  });
}

/** @param {string} environment */
function users(environment) {
  /** @param {Api.Stay} stay */
  function actions({ id, level, ttlSeconds }) {
    const who = /** @type {const} */ ({ kind: "user", id, environment });
    const options = { needs: "presence", look: "small" };
    return row(
      button("Change", () => setLevel({ ...who, level, timed: ttlSeconds ? who : undefined }), {
        ...options,
        label: `Change the level of ${id}`,
      }),
      button("Remove", () => removeLevel(who), { ...options, label: `Remove the level of ${id}` }),
    );
  }

  return paged(
    10,
    (paging) => get(path`environments/${environment}/users`, paging),
    (/** @type {Api.Page<Api.Stay>} */ { items }) =>
      table(items, {
        User: ({ id }) => h("a", { href: addressOf("devices", { search: id }) }, id),
        Level: ({ level }) => levelBadge(level),
        End: ({ ttlSeconds, afterwards }) =>
          ttlSeconds && afterwards ? levelEnd(now() + ttlSeconds * 1000, afterwards) : muted("When they leave"),
        Actions: actions,
      }),
    () => emptyState("No users here", "UbiPri reports each entry and exit. You can also set a level by hand."),
  );
}
