import { accessCheck } from "../dialogs/access.js";
import { issueCredentials, revokeCredentials } from "../dialogs/credentials.js";
import { deleteDevice, editDevice } from "../dialogs/device.js";
import { block, removeLevel, setLevel } from "../dialogs/levels.js";
import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { profileName } from "../lib/format.js";
import { addressOf, go } from "../lib/routes.js";
import { readVersion } from "../lib/versions.js";
import { levelBadge, levelOrigin, linkTo } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { feed } from "../ui/events.js";
import { region } from "../ui/feedback.js";
import { card, emptyState, muted, notice, pageHeader, row, stack } from "../ui/layout.js";
import { table } from "../ui/table.js";
import { rightsList } from "./rights.js";
import { ENROLLED } from "./why/question.js";

/** @param {import("../lib/routes.js").Visit} visit */
export async function devicePage({ id, reload }) {
  // The version comes first, so that it is never newer than what the page shows.
  const version = await readVersion(path`devices/${id}`);
  /** @type {Api.Standing} */
  const device = await get(path`standings/${id}`);
  const adminOnly = { needs: "admin", look: "danger" };
  const newLevel = button("Set a level", () => setLevel({ kind: "device", id }, reload), { needs: "presence" });
  const activity = region(async () => {
    const { items } = await get("events", { device: id, limit: 8 });
    return items.length > 0 ? feed(items) : muted("The trail holds nothing about it.");
  });
  return [
    pageHeader({
      parent: ["Devices", "devices"],
      title: id,
      lead: `${profileName(device.profile)} · ${device.owner ? `owned by ${device.owner}` : "no owner"}`,
      actions: [
        button("Edit", () => editDevice(id, reload), { needs: "admin" }),
        button(
          device.hasCredentials ? "Replace credentials" : "Issue credentials",
          () => issueCredentials(device, reload),
          { needs: "admin" },
        ),
        device.hasCredentials && button("Revoke credentials", () => revokeCredentials(id, reload), adminOnly),
        button("Delete", () => deleteDevice(version), adminOnly),
      ],
    }),
    !device.hasCredentials && notice("warning", "It has no credentials, so it can neither write nor read."),
    h(
      "div",
      { class: "with-aside" },
      stack(
        card({ title: "Levels", actions: newLevel }, levels(device, reload)),
        card({ title: "Channels", note: "In the environments where it has a level." }, rightsList("devices", id)),
        card(
          { title: "Why can’t it read?", note: "Check any topic against the rules that answer its requests." },
          accessCheck(id),
        ),
      ),
      card(
        { title: "Recent activity" },
        activity,
        h("a", { href: addressOf("audit", { device: id }) }, "Open its audit trail"),
      ),
    ),
  ];
}

/**
 * @param {Api.Standing} device
 * @param {() => void} reload
 */
function levels({ id, levels: all }, reload) {
  /** @param {Api.Level} level */
  function actions({ environment, level, setFor, endsAt }) {
    const who = /** @type {const} */ ({ kind: "device", id, environment });
    /** @type {(text: string, act: () => unknown, look?: string) => HTMLElement} */
    const action = (text, act, look = "") =>
      button(text, act, { needs: "presence", look: `small ${look}`, label: `${text} in ${environment}` });
    return row(
      action("Change", () => setLevel({ ...who, level, endsAt: endsAt ? Date.parse(endsAt) : undefined }, reload)),
      setFor === "DEVICE" && action("Remove", () => removeLevel(who, reload)),
      level !== "BLOCKED" && action("Block", () => block(who, reload), "danger"),
    );
  }

  return all.length === 0
    ? emptyState("Blocked everywhere", "Neither it nor an owner has a level in any environment.")
    : table(all, {
        Environment: ({ environment }) => linkTo("environments", environment),
        Level: ({ level }) => levelBadge(level),
        "Set as": levelOrigin,
        Cipher: (level) => level.level !== "BLOCKED" && whyButton(id, level),
        Actions: actions,
      });
}

/**
 * @param {string} device
 * @param {Api.Level} level
 */
function whyButton(device, { environment, level }) {
  async function ask() {
    const { type } = await get(path`environments/${environment}`);
    go("why", { profile: ENROLLED, device, level, environment: type });
  }

  return button("Why this cipher?", ask, { look: "link", label: `Why this cipher? In ${environment}` });
}
