import { change, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { download } from "../lib/download.js";
import { AUTO, credentialsOf } from "../lib/enrolment.js";
import { button } from "../ui/buttons.js";
import { openDialog, openSecret } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { bullets, muted, notice } from "../ui/layout.js";
import { preview } from "../ui/preview.js";
import { issueCode } from "./code.js";
import { consequencesOf } from "./consequences.js";

/**
 * Offers new credentials. They stay in memory only until the dialog is closed.
 * @param {string} id
 * @param {{ cHeader: string }} issued
 */
export function handOver(id, { cHeader, ...credentials }) {
  const [, whyNoHeader] = /^#error "(.*)"/.exec(cHeader) ?? [];
  return openSecret(`Credentials for ${id}`, "You have downloaded neither file.", (keep) => {
    /** @type {(extension: string, text: string) => () => void} */
    const saver = (extension, text) => () => {
      download(`${id}.${extension}`, text);
      keep();
    };
    return [
      notice("warning", "Download them now; they cannot be shown again. Whoever has them can act as the device."),
      offer(
        button("Download JSON", saver("json", `${JSON.stringify(credentials)}\n`)),
        "For the Java library and the prisec command.",
      ),
      whyNoHeader
        ? muted(`There is no C header: ${whyNoHeader}.`)
        : offer(button("Download C header", saver("h", cHeader)), "For firmware that uses the C library."),
    ];
  });
}

/**
 * @param {HTMLElement} action
 * @param {string} purpose
 */
export function offer(action, purpose) {
  return h("div", { class: "offer" }, action, muted(purpose));
}

/** @param {Api.Standing} device */
export async function issueCredentials({ id, hasCredentials, profile }) {
  if (profile === AUTO) {
    issueCode({ id });
    return;
  }

  async function submit() {
    const ifLost = "If it was, nobody has the new credentials, and any earlier ones have stopped working. Try again.";
    handOver(id, await change("POST", path`devices/${id}/credentials`, { query: { format: "both" }, ifLost }));
  }

  const verb = hasCredentials ? "Replace" : "Issue";
  openDialog(
    { title: `${verb} the credentials of ${id}`, confirm: verb, danger: hasCredentials, submit },
    hasCredentials
      ? [
          h("p", {}, "Do this after a theft, or if anyone may have a copy. As a routine, rotate them instead."),
          h(
            "p",
            {},
            "The old ones stop working at once, though an OSCORE context stays. Otherwise, until it has the new ones:",
          ),
          await revocation(id),
        ]
      : h("p", {}, "You can download them once. The device can then do whatever its levels allow."),
  );
}

/** @param {string} id */
export async function rotateCredentials(id) {
  async function submit() {
    const ifLost = "The old credentials still work either way. Try again.";
    const query = { format: "both", rotate: "true" };
    handOver(id, await change("POST", path`devices/${id}/credentials`, { query, ifLost }));
  }

  const pending = (await credentialsOf(id))?.next;
  openDialog(
    { title: `Rotate the credentials of ${id}`, confirm: "Rotate", submit },
    bullets([
      "You download the new credentials once, and copy them onto the device.",
      "The old ones work until the new ones are first used, so no message is lost.",
      "If an outside broker knows the device by its password, change that there when the device changes over.",
    ]),
    pending && notice("info", `The unused credentials of the last rotation, number ${pending.number}, will end.`),
    notice(
      "warning",
      "This is no answer to a theft. Whoever has a copy of the old credentials can go on using it, and can later still " +
        "read and forge messages under the earlier keys. In that case, replace them at once instead.",
    ),
  );
}

/** @param {string} id */
export async function revokeCredentials(id) {
  async function submit() {
    await change("DELETE", path`devices/${id}/credentials`);
    toast(`The credentials of ${id} are revoked.`);
  }

  openDialog(
    { title: `Revoke the credentials of ${id}?`, confirm: "Revoke", danger: true, submit },
    h(
      "p",
      {},
      "It is shut out of every environment at once, and comes back only with new credentials. Do this if it is lost or stolen.",
    ),
    await revocation(id),
  );
}

/** @param {string} device */
function revocation(device) {
  return preview(() => consequencesOf({ action: "REVOKE_CREDENTIALS", device }));
}
