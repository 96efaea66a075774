import { accessCheck } from "../dialogs/access.js";
import { issueCredentials, revokeCredentials } from "../dialogs/credentials.js";
import { deleteDevice, editDevice } from "../dialogs/device.js";
import { setLevel } from "../dialogs/levels.js";
import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { profileName } from "../lib/format.js";
import { environmentsOf, possibleLevels } from "../lib/levels.js";
import { addressOf } from "../lib/routes.js";
import { readVersion } from "../lib/versions.js";
import { linkTo } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { feed } from "../ui/events.js";
import { card, muted, notice, pageHeader, stack } from "../ui/layout.js";
import { live, region } from "../ui/live.js";
import { deviceLevels } from "./device-levels.js";
import { credentialsCard, statusCard } from "./device-status.js";
import { rightsList } from "./rights.js";
import { weekCard } from "./week.js";

/** @param {import("../lib/routes.js").Visit} visit */
export async function devicePage(visit) {
  const { id } = visit;
  const state = await live(visit, async () => {
    // The version comes first, so that it is never newer than what the page shows.
    const version = await readVersion(path`devices/${id}`);
    /** @type {[Api.Standing, Api.PlacedLevel[]]} */
    const [device, possible] = await Promise.all([get(path`standings/${id}`), possibleLevels("device", id)]);
    return { version, device, possible, calendars: await environmentsOf(possible) };
  });
  const newLevel = button("Set a level", () => setLevel({ kind: "device", id }), { needs: "presence" });
  const activity = region(async () => {
    const { items } = await get("events", { device: id, limit: 8 });
    return items.length > 0 ? feed(items) : muted("The trail holds nothing about it.");
  });
  return [
    state.view(({ version, device }) => [
      header(version, device),
      !device.hasCredentials && notice("warning", "It has no credentials, so it can neither write nor read."),
    ]),
    h(
      "div",
      { class: "with-aside" },
      stack(
        card(
          { title: "Levels", actions: newLevel },
          state.view(({ device, possible, calendars }) => deviceLevels(device, possible, calendars)),
        ),
        card({ title: "Channels", note: "In the environments where it has a level now." }, rightsList("devices", id)),
        card(
          { title: "Why can’t it read?", note: "Check any topic, now or at another time in the topic’s environment." },
          accessCheck(id),
        ),
        weekCard("device", id),
        credentialsCard(id),
      ),
      stack(
        statusCard(id),
        card(
          { title: "Recent activity" },
          activity,
          h("a", { href: addressOf("audit", { device: id }) }, "Open its audit trail"),
        ),
      ),
    ),
  ];
}

/**
 * @param {import("../dialogs/device.js").Version} version
 * @param {Api.Standing} device
 */
function header(version, device) {
  const { id, owner, hasCredentials } = device;
  const reported = /** @type {Api.EditedDevice} */ (version.value).profileReported ? " (reported by the device)" : "";
  const dangerous = { needs: "admin", look: "danger" };
  return pageHeader({
    parent: ["Devices", "devices"],
    title: id,
    lead: [`${profileName(device.profile)}${reported} · `, owner ? ["owned by ", linkTo("users", owner)] : "no owner"],
    actions: [
      button("Edit", () => editDevice(id), { needs: "admin" }),
      !hasCredentials && button("Issue credentials", () => issueCredentials(device), { needs: "admin" }),
      hasCredentials && button("Revoke credentials", () => revokeCredentials(id), dangerous),
      button("Delete", () => deleteDevice(version), dangerous),
    ],
  });
}
