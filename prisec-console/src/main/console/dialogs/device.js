import { ApiError, get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { AUTO } from "../lib/enrolment.js";
import { profileName } from "../lib/format.js";
import { go } from "../lib/routes.js";
import { isSame, readVersion, remove, replace } from "../lib/versions.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { field, input, listOf, select } from "../ui/forms.js";
import { bullets } from "../ui/layout.js";
import { preview } from "../ui/preview.js";
import { conflictNotice } from "./conflict.js";
import { consequencesOf } from "./consequences.js";
import { AUTO_OPTION, profileOptions } from "./enrol.js";

/** @typedef {import("../lib/versions.js").Version<Api.EditedDevice>} Version */

/**
 * Asks for a device's new owner, profile and suites, and saves them only after showing the consequences.
 * @param {string} id
 * @param {import("../lib/versions.js").Conflict<Api.EditedDevice>} [conflict] that the last try met
 */
export async function editDevice(id, conflict) {
  /** @type {[Version, import("../ui/forms.js").Option[]]} */
  const [version, profiles] = await Promise.all([
    conflict?.latest ?? readVersion(path`devices/${id}`),
    profileOptions(),
  ]);
  const device = conflict?.draft ?? version.value;
  // A profile that was chosen in the last try stays chosen, even if the device has reported one meanwhile.
  const isReported = device.profileReported && isSame(device.profile, version.value.profile);
  const builtIn = typeof device.profile === "string" ? device.profile : "";
  if (!builtIn) {
    profiles.unshift(["", `${isReported ? "Always" : "As it is"}: ${profileName(device.profile)}`]);
  }
  profiles.unshift(isReported ? [AUTO, `Auto: it has reported ${profileName(device.profile)}`] : AUTO_OPTION);

  /** @param {import("../ui/forms.js").Values} values */
  async function submit({ owner, profile, suites }) {
    // What the form does not show, such as a report topic or a profile of its own, is kept.
    const named = { profile: profile ?? device.profile, profileReported: undefined };
    const hardware = profile === AUTO ? await autoProfile(version.value) : named;
    return review(version, { ...device, owner, ...hardware, suites: listOf(suites) });
  }

  openDialog(
    { title: `Edit ${id}`, confirm: "Review", submit },
    conflict && conflictNotice(conflict),
    field(
      "Owner (optional)",
      input("owner", { value: device.owner, maxlength: 64 }),
      "The user whose levels it gets, wherever it has none of its own.",
    ),
    field(
      "Profile",
      select("profile", profiles, isReported ? AUTO : builtIn),
      "The hardware most like it, which decides its suites.",
    ),
    field(
      "Suites (optional)",
      input("suites", { value: device.suites?.join(", ") }),
      "If its firmware has only some, name them, parted by commas.",
    ),
  );
}

/**
 * What the gateway makes of `auto`: a profile that is in use stays until the next enrolment.
 * @param {Api.EditedDevice} stored
 */
async function autoProfile({ id, profile, profileReported }) {
  const inUse = profileReported || (await get(path`standings/${id}`)).hasCredentials;
  return inUse ? { profile, profileReported: true } : { profile: AUTO, profileReported: undefined };
}

/**
 * @param {Version} before
 * @param {Api.EditedDevice} after
 */
async function review(before, after) {
  const { id } = after;
  const lines = differences(before.value, after);
  if (lines.length === 0) {
    throw new Error("nothing has changed yet");
  }

  async function submit() {
    const conflict = await replace(before, after);
    if (conflict) {
      return editDevice(id, conflict);
    }
    toast(`${id} is saved.`);
  }

  return openDialog(
    { title: `Change ${id}?`, confirm: "Save", cancel: "Back", submit },
    bullets(lines),
    await preview(() => consequencesOf({ action: "CHANGE_DEVICE", device: id, to: after })).catch(asFormError),
    h("p", {}, "Any credentials stay valid. If the hardware has changed hands or been swapped, replace them too."),
  );
}

/**
 * @param {Api.EditedDevice} before
 * @param {Api.EditedDevice} after
 */
function differences(before, after) {
  /** @type {Record<string, (device: Api.Device) => string>} */
  const parts = {
    owner: ({ owner }) => owner ?? "nobody",
    profile: ({ profile }) => profileName(profile),
    suites: ({ suites }) => suites?.join(", ") ?? "all of its profile’s",
  };
  const lines = Object.entries(parts)
    .filter(([, text]) => text(before) !== text(after))
    .map(([name, text]) => `Its ${name} will be ${text(after)}, not ${text(before)}.`);
  if (Boolean(before.profileReported) !== Boolean(after.profileReported)) {
    lines.push(
      after.profileReported
        ? "It keeps its profile until it next enrols with a code, and then takes the one that it reports."
        : "Enrolling will no longer change its profile.",
    );
  }
  return lines;
}

/**
 * A preview names a field as `to.owner`, which the form knows as `owner`.
 * @param {unknown} error
 * @returns {never}
 */
function asFormError(error) {
  const plain = (/** @type {string} */ text) => text.replace(/^to\./, "");
  throw error instanceof ApiError && error.field
    ? new ApiError({ code: error.code, detail: plain(error.message), field: plain(error.field) })
    : error;
}

/** @param {Version} version */
export async function deleteDevice(version) {
  const { id } = version.value;

  async function submit() {
    await remove(version);
    toast(`${id} is deleted.`);
    go("devices");
  }

  openDialog(
    { title: `Delete ${id}?`, confirm: "Delete", danger: true, submit },
    h("p", {}, "On the embedded broker, its retained values and its sessions go too. The audit trail keeps its past."),
    await preview(() => consequencesOf({ action: "DELETE_DEVICE", device: id })),
  );
}
