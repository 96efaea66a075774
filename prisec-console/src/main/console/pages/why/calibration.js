import { path, send } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { button } from "../../ui/buttons.js";
import { openDialog } from "../../ui/dialog.js";
import { toast } from "../../ui/feedback.js";
import { field, input } from "../../ui/forms.js";
import { card, notice, row } from "../../ui/layout.js";

/** @typedef {NonNullable<Api.Costs["calibration"]>} Subject */

/**
 * @param {Subject | null} subject what an upload would be for; null for a device that is only described
 * @param {Subject | null} inUse
 * @param {() => unknown} done
 */
export function calibrationCard(subject, inUse, done) {
  const advice = [
    "Figures from the device itself decide among the suites that they time. Make them with ",
    h("code", {}, "prisec bench --csv times.csv"),
    ".",
  ];
  return card(
    { title: "Calibration" },
    inUse ? notice("good", `This answer uses the figures uploaded for ${nameOf(inUse)}.`) : h("p", {}, advice),
    subject
      ? row(
          button("Upload a calibration", () => upload(subject, done), { needs: "admin" }),
          inUse && button("Remove it", () => remove(inUse, done), { needs: "admin", look: "danger" }),
        )
      : h("p", { class: "muted" }, "To upload them, choose a built-in profile or an enrolled device."),
  );
}

/**
 * @param {Subject} subject
 * @param {() => unknown} done
 */
function upload(subject, done) {
  const file = input("file", { type: "file", accept: ".csv,.tsv,.txt,text/csv", required: true });

  async function submit() {
    await send("PUT", routeOf(subject), { body: file.files?.[0] });
    toast(`The calibration for ${nameOf(subject)} is in force.`);
    done();
  }

  openDialog(
    { title: `Calibrate ${nameOf(subject)}`, confirm: "Upload", submit },
    field(
      "CSV file",
      file,
      "With the columns suite, bytes, sealNanos and openNanos. A suite that is not timed keeps its place by the published evidence.",
    ),
    consequence(subject),
  );
}

/**
 * @param {Subject} subject
 * @param {() => unknown} done
 */
function remove(subject, done) {
  const submit = () => send("DELETE", routeOf(subject)).then(done);
  openDialog(
    { title: `Remove the calibration of ${nameOf(subject)}?`, confirm: "Remove", danger: true, submit },
    consequence(subject),
  );
}

/** @param {Subject} subject */
function consequence({ kind }) {
  const who = kind === "PROFILE" ? "every device with this profile and no calibration of its own" : "this device";
  return notice("warning", `It counts at once for ${who}. Keys whose suite is no longer the choice are retired.`);
}

/** @param {Subject} subject */
function nameOf({ kind, id }) {
  return `${kind.toLowerCase()} ${id}`;
}

/** @param {Subject} subject */
function routeOf({ kind, id }) {
  return path`${kind.toLowerCase()}s/${id}/evidence`;
}
