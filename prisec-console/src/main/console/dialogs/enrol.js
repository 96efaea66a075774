import { change, getBuiltIn, hasCode } from "../lib/api.js";
import { go } from "../lib/routes.js";
import { caller, may } from "../lib/session.js";
import { openDialog } from "../ui/dialog.js";
import { field, input, listOf, select, sideBySide } from "../ui/forms.js";
import { handOver } from "./credentials.js";

/** @returns {Promise<import("../ui/forms.js").Option[]>} */
export async function profileOptions() {
  /** @type {Api.BuiltInProfile[]} */
  const profiles = await getBuiltIn("profiles");
  return profiles.map(({ id, profile }) => [id, profile.name]);
}

/** @type {Set<string>} the ids that this tab has tried to enrol without getting an answer */
const unanswered = new Set();

export async function enrolDevice() {
  const profiles = select("profile", [["", "Choose one…"], ...(await profileOptions())]);
  profiles.required = true;

  /** @param {import("../ui/forms.js").Values} values */
  async function submit({ id = "", profile, owner, suites }) {
    const issued = await createDevice({ id, profile, owner, suites: listOf(suites) });
    handOver(id, issued).addEventListener("close", ({ target }) => {
      if (may("read") && !(/** @type {HTMLDialogElement} */ (target).open)) {
        go(`devices/${id}`);
      }
    });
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

/**
 * The gateway makes the device and its credentials together, or neither.
 * @param {{ id: string, profile?: string, owner?: string, suites?: string[] }} body
 */
async function createDevice(body) {
  try {
    const issued = await change("POST", "devices", { body, query: { format: "both" } });
    unanswered.delete(body.id);
    return issued;
  } catch (error) {
    if (hasCode(error, "OUTCOME_UNKNOWN")) {
      unanswered.add(body.id);
    }
    if (hasCode(error, "ALREADY_EXISTS") && unanswered.has(body.id)) {
      const cause = `device ${body.id} exists. If your earlier try made it, its credentials were lost with the answer`;
      const cure = may("admin") ? "open the device to replace them" : "ask an administrator to replace them";
      throw new Error(`${cause}; ${cure}`, { cause: error });
    }
    throw error;
  }
}

function ownerHint() {
  const { owners = [] } = caller;
  if (may("admin") || owners === "*") {
    return "The user whose levels it gets.";
  }
  return owners.length > 0 ? `This token may name ${owners.join(", ")}.` : "This token may name no owner.";
}
