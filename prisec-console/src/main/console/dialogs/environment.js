import { path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ENVIRONMENT_TYPES } from "../lib/format.js";
import { go } from "../lib/routes.js";
import { create, remove, replace } from "../lib/versions.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { field, inWords, input, select } from "../ui/forms.js";
import { notice } from "../ui/layout.js";
import { timeZoneField } from "../ui/pickers.js";
import { conflictNotice } from "./conflict.js";

/** @typedef {import("../lib/versions.js").Version<Api.Environment>} Version */

/**
 * @param {Version} [version] without one, it adds one
 * @param {import("../lib/versions.js").Conflict<Api.Environment>} [conflict] that the last try met
 */
export function editEnvironment(version, conflict) {
  const environment = conflict?.draft ?? version?.value;

  /** @param {import("../ui/forms.js").Values} values */
  async function submit({ id = environment?.id ?? "", type = "", timeZone }) {
    if (version) {
      const met = await replace(version, { ...version.value, type });
      if (met) {
        return editEnvironment(met.latest, met);
      }
    } else {
      await create(path`environments/${id}`, { id, type, timeZone: timeZone === "UTC" ? undefined : timeZone });
      go(`environments/${id}`);
    }
    toast(`Environment ${id} is saved.`);
  }

  const types = select("type", inWords(ENVIRONMENT_TYPES), environment?.type);
  openDialog(
    { title: environment ? `Change the type of ${environment.id}` : "Add an environment", confirm: "Save", submit },
    conflict && conflictNotice(conflict),
    !environment &&
      field("Id", input("id", { required: true, maxlength: 64 }), "As UbiPri names it, such as home or lab-2."),
    field("Type", types, "The policy sets the least strength for each type and level."),
    !environment && timeZoneField(),
    environment &&
      notice(
        "warning",
        "Keys whose suite changes are retired at once. A device with no suite that is strong enough is locked out.",
      ),
  );
}

/** @param {Version} version */
export function deleteEnvironment(version) {
  const { id } = version.value;

  async function submit() {
    await remove(version);
    toast(`Environment ${id} is deleted.`);
    go("");
  }

  openDialog(
    { title: `Delete ${id}?`, confirm: "Delete", danger: true, submit },
    h("p", {}, "Every level in it is removed. Its channels must have been deleted or moved first."),
  );
}
