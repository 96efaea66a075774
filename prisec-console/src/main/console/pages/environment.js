import { addChannel } from "../dialogs/channel.js";
import { deleteEnvironment, editEnvironment } from "../dialogs/environment.js";
import { removeLevel, setLevel } from "../dialogs/levels.js";
import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { nextLevel, timeLeft, words } from "../lib/format.js";
import { addressOf } from "../lib/routes.js";
import { readVersion } from "../lib/versions.js";
import { levelBadge } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { card, emptyState, muted, pageHeader, row } from "../ui/layout.js";
import { paged, table } from "../ui/table.js";
import { channelList } from "./channels.js";
import { membersTable } from "./members.js";

/** @param {import("../lib/routes.js").Visit} visit */
export async function environmentPage({ id, reload }) {
  const version = await readVersion(path`environments/${id}`);
  /** @type {Api.Environment} */
  const environment = version.value;
  const setter = (/** @type {"user" | "device"} */ kind) =>
    button(`Set a ${kind}’s level`, () => setLevel({ kind, environment: id }, reload), { needs: "presence" });
  const devices = paged(
    25,
    (paging) => get("standings", { environment: id, ...paging }),
    (/** @type {Api.Standings} */ { items }) => membersTable(items, id),
    () => emptyState("No devices here", "A device is here when it or its owner has a level."),
  );
  const newChannel = button("Add a channel", () => addChannel(id), { needs: "admin" });
  return [
    pageHeader({
      parent: ["Overview", ""],
      title: id,
      lead: `${words(environment.type)} environment`,
      actions: [
        button("Change type", () => editEnvironment(version, reload), { needs: "admin" }),
        button("Delete", () => deleteEnvironment(version), { needs: "admin", look: "danger" }),
      ],
    }),
    card(
      {
        title: "Users",
        note: "A user’s level counts for each of their devices that has none of its own.",
        actions: setter("user"),
      },
      users(id, reload),
    ),
    card({ title: "Devices", actions: setter("device") }, devices),
    card({ title: "Channels", actions: newChannel }, channelList(id)),
  ];
}

/**
 * @param {string} environment
 * @param {() => void} reload
 */
function users(environment, reload) {
  /** @param {Api.Stay} stay */
  function actions({ id, level, ttlSeconds }) {
    const endsAt = ttlSeconds && Date.now() + ttlSeconds * 1000;
    const who = /** @type {const} */ ({ kind: "user", id, environment });
    const options = { needs: "presence", look: "small" };
    return row(
      button("Change", () => setLevel({ ...who, level, endsAt }, reload), {
        ...options,
        label: `Change the level of ${id}`,
      }),
      button("Remove", () => removeLevel(who, reload), { ...options, label: `Remove the level of ${id}` }),
    );
  }

  return paged(
    10,
    (paging) => get(path`environments/${environment}/users`, paging),
    (/** @type {Api.Page<Api.Stay>} */ { items }) =>
      table(items, {
        User: ({ id }) => h("a", { href: addressOf("devices", { search: id }) }, id),
        Level: ({ level }) => levelBadge(level),
        Ends: ({ ttlSeconds, afterwards }) =>
          ttlSeconds && afterwards
            ? `In ${timeLeft(ttlSeconds)}, then ${nextLevel(afterwards)}`
            : muted("When they leave"),
        Actions: actions,
      }),
    () => emptyState("No users here", "UbiPri reports each entry and exit. You can also set a level by hand."),
  );
}
