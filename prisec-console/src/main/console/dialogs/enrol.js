import { getAll, path } from "../lib/api.js";
import { go } from "../lib/routes.js";
import { caller, may } from "../lib/session.js";
import { put } from "../lib/versions.js";
import { openDialog } from "../ui/dialog.js";
import { field, input, listOf, select, sideBySide } from "../ui/forms.js";
import { handOver } from "./credentials.js";

/** @returns {Promise<import("../ui/forms.js").Option[]>} */
export async function profileOptions() {
  /** @type {Api.BuiltInProfile[]} */
  const profiles = await getAll("profiles");
  return profiles.map(({ id, profile }) => [id, profile.name]);
}

export async function enrolDevice() {
  const profiles = select("profile", [["", "Choose one…"], ...(await profileOptions())]);
  profiles.required = true;
  /** @type {Map<string, string>} the ETags of the devices that this dialog has made */
  const created = new Map();

  /** @param {import("../ui/forms.js").Values} values */
  async function submit({ id = "", profile, owner, suites }) {
    // If its credentials were refused, the next try may change the device that this dialog made, but no other.
    created.set(id, await put(path`devices/${id}`, { profile, owner, suites: listOf(suites) }, created.get(id)));
    await handOver(id, () => may("read") && go(`devices/${id}`));
  }

  openDialog(
    { title: "Enrol a device", confirm: "Enrol", submit },
    sideBySide(
      field("Id", input("id", { required: true, maxlength: 64 }), "Letters, digits, dots, dashes and underscores."),
      field("Owner (optional)", input("owner", { maxlength: 64 }), ownerHint()),
    ),
    field("Profile", profiles, "The hardware most like it, which decides its suites."),
    field("Suites (optional)", input("suites"), "If its firmware has only some, name them, parted by commas."),
  );
}

function ownerHint() {
  const { owners = [] } = caller;
  if (may("admin") || owners === "*") {
    return "The user whose levels it gets.";
  }
  return owners.length > 0 ? `This token may name ${owners.join(", ")}.` : "This token may name no owner.";
}
