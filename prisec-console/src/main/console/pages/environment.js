import { editCalendar } from "../dialogs/calendar.js";
import { addChannel } from "../dialogs/channel.js";
import { deleteEnvironment, editEnvironment } from "../dialogs/environment.js";
import { setLevel } from "../dialogs/levels.js";
import { get, path } from "../lib/api.js";
import { dateInWords } from "../lib/calendar.js";
import { h } from "../lib/dom.js";
import { count, words } from "../lib/format.js";
import { readVersion } from "../lib/versions.js";
import { button } from "../ui/buttons.js";
import { card, disclosure, emptyState, facts, pageHeader } from "../ui/layout.js";
import { live } from "../ui/live.js";
import { paged } from "../ui/table.js";
import { channelList } from "./channels.js";
import { levelsIn } from "./level-lists.js";
import { membersTable } from "./members.js";

/** More than these are folded away. */
const HOLIDAYS_SHOWN = 12;

/** @param {import("../lib/routes.js").Visit} visit */
export async function environmentPage(visit) {
  const { id } = visit;
  const version = await live(visit, () => readVersion(path`environments/${id}`));
  const setter = (/** @type {Api.Kind} */ kind) =>
    button(`Set a ${kind}’s level`, () => setLevel({ kind, environment: id }), { needs: "presence" });
  const devices = paged(
    25,
    (paging) => get("standings", { environment: id, ...paging }),
    (/** @type {Api.Standings} */ { items }) => membersTable(items, id),
    () => emptyState("No devices here", "A device is here while it, its owner or an owner’s group has a level."),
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
      levelsIn("user", id),
    ),
    card(
      {
        title: "Groups",
        note: "A group’s level counts for each of its members who has none of their own.",
        actions: setter("group"),
      },
      levelsIn("group", id),
    ),
    card({ title: "Devices", note: "Those with a level that counts now.", actions: setter("device") }, devices),
    card({ title: "Channels", actions: newChannel }, channelList(id)),
    version.view(calendar),
  ];
}

/** @param {import("../dialogs/environment.js").Version} version */
function header(version) {
  return pageHeader({
    parent: ["Overview", ""],
    title: version.value.id,
    lead: `${words(version.value.type)} environment, in ${version.value.timeZone ?? "UTC"} time`,
    actions: [
      button("Change type", () => editEnvironment(version), { needs: "admin" }),
      button("Delete", () => deleteEnvironment(version), { needs: "admin", look: "danger" }),
    ],
  });
}

/** @param {import("../dialogs/environment.js").Version} version */
function calendar(version) {
  const { timeZone = "UTC", holidays = [] } = version.value;
  const edit = button("Edit", () => editCalendar(version), { needs: "admin", label: "Edit time zone and holidays" });
  const dates = holidays.map((date) => dateInWords(date)).join(", ") || "None";
  return card(
    { title: "Time zone and holidays", note: "The hours of levels go by these.", actions: edit },
    facts({
      "Time zone": timeZone,
      Holidays:
        holidays.length > HOLIDAYS_SHOWN ? disclosure(count(holidays.length, "date"), h("p", {}, dates)) : dates,
    }),
  );
}
