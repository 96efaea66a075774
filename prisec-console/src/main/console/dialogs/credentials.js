import { path, post, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { download } from "../lib/download.js";
import { button } from "../ui/buttons.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { muted, notice } from "../ui/layout.js";
import { consequencesOf } from "./consequences.js";

/**
 * Issues credentials and offers them. They stay in memory only until the dialog is closed.
 * @param {string} id
 * @param {() => void} done
 */
export async function handOver(id, done) {
  /** @type {{ cHeader: string }} */
  const { cHeader, ...credentials } = await post(path`devices/${id}/credentials`, undefined, { format: "both" });
  const [, whyNoHeader] = /^#error "(.*)"/.exec(cHeader) ?? [];
  let mayClose = false;

  /** @type {(extension: string, text: string) => () => void} */
  const saver = (extension, text) => () => {
    download(`${id}.${extension}`, text);
    dialog.toggleAttribute("data-kept", true);
    mayClose = true;
  };

  function close() {
    if (!mayClose) {
      mayClose = true;
      throw new Error("you have downloaded neither file; press Done to go without");
    }
  }

  const dialog = openDialog(
    { title: `Credentials for ${id}`, confirm: "Done", submit: close, cancellable: false, shownOnce: true },
    notice("warning", "Download them now; they cannot be shown again. Whoever has them can act as the device."),
    offer(
      button("Download JSON", saver("json", `${JSON.stringify(credentials)}\n`)),
      "For the Java library and the prisec command.",
    ),
    whyNoHeader
      ? muted(`There is no C header: ${whyNoHeader}.`)
      : offer(button("Download C header", saver("h", cHeader)), "For firmware that uses the C library."),
  );
  // A browser lets a page refuse only the first Escape, so that one has to give the warning.
  dialog.addEventListener("cancel", (event) => {
    if (!mayClose) {
      event.preventDefault();
      dialog.querySelector("form")?.requestSubmit();
    }
  });
  dialog.addEventListener("close", done);
}

/**
 * @param {HTMLElement} action
 * @param {string} purpose
 */
function offer(action, purpose) {
  return h("div", { class: "offer" }, action, muted(purpose));
}

/**
 * @param {Api.Standing} device
 * @param {() => void} done
 */
export async function issueCredentials({ id, hasCredentials }, done) {
  const verb = hasCredentials ? "Replace" : "Issue";
  openDialog(
    {
      title: `${verb} the credentials of ${id}`,
      confirm: verb,
      danger: hasCredentials,
      submit: () => handOver(id, done),
    },
    hasCredentials
      ? [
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

/**
 * @param {string} id
 * @param {() => void} done
 */
export async function revokeCredentials(id, done) {
  async function submit() {
    await send("DELETE", path`devices/${id}/credentials`);
    toast(`The credentials of ${id} are revoked.`);
    done();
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
  return consequencesOf({ action: "REVOKE_CREDENTIALS", device });
}
