import { ONLY_NEW, path, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ENVIRONMENT_TYPES } from "../lib/format.js";
import { go } from "../lib/routes.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { field, inWords, input, select } from "../ui/forms.js";
import { notice } from "../ui/layout.js";

/**
 * @param {Api.Environment} [environment] without one, it adds one
 * @param {() => void} [done]
 */
export function editEnvironment(environment, done) {
  /** @param {import("../ui/forms.js").Values} values */
  async function submit({ id = environment?.id ?? "", type }) {
    await send("PUT", path`environments/${id}`, { body: { type }, headers: environment ? {} : ONLY_NEW });
    toast(`Environment ${id} is saved.`);
    return done ? done() : go(`environments/${id}`);
  }

  const types = select("type", inWords(ENVIRONMENT_TYPES), environment?.type);
  openDialog(
    { title: environment ? `Change the type of ${environment.id}` : "Add an environment", confirm: "Save", submit },
    !environment &&
      field("Id", input("id", { required: true, maxlength: 64 }), "As UbiPri names it, such as home or lab-2."),
    field("Type", types, "The policy sets the least strength for each type and level."),
    environment &&
      notice(
        "warning",
        "Keys whose suite changes are retired at once. A device with no suite that is strong enough is locked out.",
      ),
  );
}

/** @param {string} id */
export function deleteEnvironment(id) {
  async function submit() {
    await send("DELETE", path`environments/${id}`);
    toast(`Environment ${id} is deleted.`);
    go("");
  }

  openDialog(
    { title: `Delete ${id}?`, confirm: "Delete", danger: true, submit },
    h("p", {}, "Every level in it is removed. Its channels must have been deleted or moved first."),
  );
}
