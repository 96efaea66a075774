import { change, path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { button } from "../../ui/buttons.js";
import { openDialog } from "../../ui/dialog.js";
import { toast } from "../../ui/feedback.js";
import { field, input } from "../../ui/forms.js";
import { card, notice, row } from "../../ui/layout.js";

/** @typedef {{ kind: string, id: string }} Subject */

/**
 * @param {Subject | null} subject what an upload would be for; null for a device that is only described
 * @param {Api.Calibration[]} uploads
 */
export function calibrationCard(subject, uploads) {
  const advice = [
    "Figures from the device itself decide among the suites that they time. Make them with ",
    h("code", {}, "prisec bench --csv times.csv"),
    ".",
  ];
  return card(
    { title: "Calibration" },
    uploads.length > 0 ? uploads.map(use) : h("p", {}, advice),
    subject
      ? row(
          button("Upload a calibration", () => upload(subject), { needs: "admin" }),
          uploads.map((each) =>
            button(`Remove the ${each.kind.toLowerCase()}’s calibration`, () => remove(each), {
              needs: "admin",
              look: "danger",
            }),
          ),
        )
      : h("p", { class: "muted" }, "To upload them, choose a built-in profile or an enrolled device."),
  );
}

/** @param {Api.Calibration} calibration */
function use(calibration) {
  const figures = `the figures uploaded for ${nameOf(calibration)}`;
  return calibration.ranks
    ? notice("good", `The ranking uses ${figures}.`)
    : notice(
        "warning",
        `The ranking does not use ${figures}. They count only where they set apart two suites that are possible here.`,
      );
}

/** @param {Subject} subject */
function upload(subject) {
  const file = input("file", { type: "file", accept: ".csv,.tsv,.txt,text/csv", required: true });

  async function submit() {
    await change("PUT", routeOf(subject), { body: file.files?.[0] });
    toast(`The calibration for ${nameOf(subject)} is saved.`);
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

/** @param {Subject} subject */
function remove(subject) {
  const submit = () => change("DELETE", routeOf(subject));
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
