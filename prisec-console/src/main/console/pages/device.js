import { accessCheck } from "../dialogs/access.js";
import { issueCredentials, revokeCredentials } from "../dialogs/credentials.js";
import { deleteDevice, editDevice } from "../dialogs/device.js";
import { block, removeLevel, setLevel } from "../dialogs/levels.js";
import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { profileName } from "../lib/format.js";
import { addressOf, go } from "../lib/routes.js";
import { readVersion } from "../lib/versions.js";
import { levelBadge, linkTo } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { levelEnd } from "../ui/countdown.js";
import { feed } from "../ui/events.js";
import { card, emptyState, muted, notice, pageHeader, row, stack } from "../ui/layout.js";
import { live, region } from "../ui/live.js";
import { table } from "../ui/table.js";
import { rightsList } from "./rights.js";
import { ENROLLED } from "./why/question.js";

/** @param {import("../lib/routes.js").Visit} visit */
export async function devicePage(visit) {
  const { id } = visit;
  const state = await live(visit, async () => {
    // The version comes first, so that it is never newer than what the page shows.
    const version = await readVersion(path`devices/${id}`);
    return { version, device: /** @type {Api.Standing} */ (await get(path`standings/${id}`)) };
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
          state.view(({ device }) => levels(device)),
        ),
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
 * @param {import("../dialogs/device.js").Version} version
 * @param {Api.Standing} device
 */
function header(version, device) {
  const { id, owner, hasCredentials } = device;
  const dangerous = { needs: "admin", look: "danger" };
  return pageHeader({
    parent: ["Devices", "devices"],
    title: id,
    lead: `${profileName(device.profile)} · ${owner ? `owned by ${owner}` : "no owner"}`,
    actions: [
      button("Edit", () => editDevice(id), { needs: "admin" }),
      button(`${hasCredentials ? "Replace" : "Issue"} credentials`, () => issueCredentials(device), { needs: "admin" }),
      hasCredentials && button("Revoke credentials", () => revokeCredentials(id), dangerous),
      button("Delete", () => deleteDevice(version), dangerous),
    ],
  });
}

/** @param {Api.Standing} device */
function levels({ id, owner, levels: all }) {
  /** @param {Api.Level} level */
  function actions({ environment, level, setFor, endsAt }) {
    const who = /** @type {const} */ ({ kind: "device", id, environment });
    const holder = setFor === "USER" && owner ? /** @type {const} */ ({ kind: "user", id: owner, environment }) : who;
    /** @type {(text: string, act: () => unknown, look?: string) => HTMLElement} */
    const action = (text, act, look = "") =>
      button(text, act, { needs: "presence", look: `small ${look}`, label: `${text} in ${environment}` });
    return row(
      action("Change", () => setLevel({ ...who, level, timed: endsAt ? holder : undefined })),
      setFor === "DEVICE" && action("Remove", () => removeLevel(who)),
      level !== "BLOCKED" && action("Block", () => block(who), "danger"),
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

/** @param {Api.Level} level */
function levelOrigin({ setFor, endsAt, afterwards }) {
  return [
    setFor === "USER" ? "Its owner’s" : "Its own",
    endsAt && afterwards && h("small", {}, levelEnd(Date.parse(endsAt), afterwards)),
  ];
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
