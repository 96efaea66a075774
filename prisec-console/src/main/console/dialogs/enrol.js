import { change, getBuiltIn, hasCode, path } from "../lib/api.js";
import { AUTO } from "../lib/enrolment.js";
import { go } from "../lib/routes.js";
import { caller, may } from "../lib/session.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { choice, field, group, input, listOf, select, sideBySide } from "../ui/forms.js";
import { issueCode } from "./code.js";
import { handOver } from "./credentials.js";

/** @type {import("../ui/forms.js").Option} */
export const AUTO_OPTION = [AUTO, "Auto: it reports its own when it enrols with a code"];

/** @returns {Promise<import("../ui/forms.js").Option[]>} */
export async function profileOptions() {
  /** @type {Api.BuiltInProfile[]} */
  const profiles = await getBuiltIn("profiles");
  return profiles.map(({ id, profile }) => [id, profile.name]);
}

/** @type {Set<string>} the ids that this tab has tried to enrol without getting an answer */
const unanswered = new Set();

export async function enrolDevice() {
  const profiles = select("profile", [["", "Choose one…"], AUTO_OPTION, ...(await profileOptions())]);
  profiles.required = true;
  const ways = waysFor(profiles);

  /** @param {import("../ui/forms.js").Values} values */
  async function submit({ id = "", profile, owner, suites, way }) {
    const body = { id, profile, owner, suites: listOf(suites) };
    if (way === "code") {
      await createForCode(body);
      toast(`${id} is created, and has no credentials yet.`);
      // Not returned, since this form has done its work even if no code is issued.
      issueCode({ id }, () => may("read") && go(`devices/${id}`));
      return;
    }
    const issued = await createWithCredentials(body);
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
    ways,
  );
}

/** @param {HTMLSelectElement} profiles with `auto`, a device can get its credentials only with a code */
function waysFor(profiles) {
  const radio = { type: "radio", name: "way" };
  const file = choice("From a file", { ...radio, value: "file", checked: true }, "You download it, and copy it over.");
  const code = choice(
    "With a code",
    { ...radio, value: "code" },
    "It scans or types the code, and fetches them itself.",
  );
  profiles.addEventListener("change", () => {
    const isAuto = profiles.value === AUTO;
    file.control?.toggleAttribute("disabled", isAuto);
    if (isAuto) {
      /** @type {HTMLInputElement} */ (code.control).checked = true;
    }
  });
  return group("How it gets its credentials", file, code);
}

/** @typedef {{ id: string, profile?: string, owner?: string, suites?: string[] }} NewDevice */

/** @param {NewDevice} body the gateway makes the device and its credentials together, or neither */
function createWithCredentials(body) {
  const cure = may("admin") ? "open the device to replace them" : "ask an administrator to replace them";
  const request = change("POST", "devices", { body, query: { format: "both" } });
  return creating(body.id, request, `its credentials were lost with the answer; ${cure}`);
}

/** @param {NewDevice} body */
function createForCode(body) {
  const cure = may("admin") ? "open the device to issue its code" : "issue its code from the overview";
  const request = change("PUT", path`devices/${body.id}`, { body, headers: { "If-None-Match": "*" } });
  return creating(body.id, request, cure);
}

/**
 * @param {string} id
 * @param {Promise<any>} request
 * @param {string} advice for when an earlier try, whose answer was lost, may have made the device
 */
async function creating(id, request, advice) {
  try {
    const answer = await request;
    unanswered.delete(id);
    return answer;
  } catch (error) {
    if (hasCode(error, "OUTCOME_UNKNOWN")) {
      unanswered.add(id);
    }
    if (hasCode(error, "ALREADY_EXISTS") && unanswered.has(id)) {
      throw new Error(`device ${id} exists. If your earlier try made it, ${advice}`, { cause: error });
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
