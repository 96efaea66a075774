import { ApiError, get, path, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { profileName } from "../lib/format.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { field, input, listOf, select } from "../ui/forms.js";
import { bullets } from "../ui/layout.js";
import { consequencesOf } from "./consequences.js";
import { profileOptions } from "./enrol.js";

/**
 * Asks for a device's new owner, profile and suites, and saves them only after showing the consequences.
 * @param {string} id
 * @param {() => void} done
 */
export async function editDevice(id, done) {
  /** @type {[Api.Device, import("../ui/forms.js").Option[]]} */
  const [device, profiles] = await Promise.all([get(path`devices/${id}`), profileOptions()]);
  const builtIn = typeof device.profile === "string" ? device.profile : "";
  if (!builtIn) {
    profiles.unshift(["", `As it is: ${profileName(device.profile)}`]);
  }

  /** @param {import("../ui/forms.js").Values} values */
  function submit({ owner, profile, suites }) {
    // What the form does not show, such as a report topic or a profile of its own, is kept.
    return review(device, { ...device, owner, profile: profile ?? device.profile, suites: listOf(suites) }, done);
  }

  openDialog(
    { title: `Edit ${id}`, confirm: "Review", submit },
    field(
      "Owner (optional)",
      input("owner", { value: device.owner, maxlength: 64 }),
      "The user whose levels it gets, wherever it has none of its own.",
    ),
    field("Profile", select("profile", profiles, builtIn), "The hardware most like it, which decides its suites."),
    field(
      "Suites (optional)",
      input("suites", { value: device.suites?.join(", ") }),
      "If its firmware has only some, name them, parted by commas.",
    ),
  );
}

/**
 * @param {Api.Device} before
 * @param {Api.Device} after
 * @param {() => void} done
 */
async function review(before, after, done) {
  const { id } = before;
  const lines = differences(before, after);
  if (lines.length === 0) {
    throw new Error("nothing has changed yet");
  }

  async function submit() {
    await send("PUT", path`devices/${id}`, { body: after });
    toast(`${id} is saved.`);
    done();
  }

  openDialog(
    { title: `Change ${id}?`, confirm: "Save", submit },
    bullets(lines),
    await consequencesOf({ action: "CHANGE_DEVICE", device: id, to: after }).catch(asFormError),
    h("p", {}, "Any credentials stay valid. If the hardware has changed hands or been swapped, replace them too."),
  );
}

/**
 * @param {Api.Device} before
 * @param {Api.Device} after
 */
function differences(before, after) {
  /** @type {Record<string, (device: Api.Device) => string>} */
  const parts = {
    owner: ({ owner }) => owner ?? "nobody",
    profile: ({ profile }) => profileName(profile),
    suites: ({ suites }) => suites?.join(", ") ?? "all of its profile’s",
  };
  return Object.entries(parts)
    .filter(([, text]) => text(before) !== text(after))
    .map(([name, text]) => `Its ${name} will be ${text(after)}, not ${text(before)}.`);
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
