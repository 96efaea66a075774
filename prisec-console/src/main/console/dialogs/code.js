// Issuing and cancelling enrolment codes.
import { change, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { addressWarnings, enrolmentOf } from "../lib/enrolment.js";
import { patch } from "../lib/patch.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { field, input, select } from "../ui/forms.js";
import { bullets, notice } from "../ui/layout.js";
import { showInvitation } from "./invitation.js";

/** @type {import("../ui/forms.js").Option[]} */
const LIFETIMES = [
  ["600", "10 minutes"],
  ["3600", "1 hour"],
  ["28800", "8 hours"],
  ["86400", "1 day"],
];

/** @type {{ url?: string, fingerprint?: string, ttlSeconds?: string }} Whoever enrols many devices types these once. */
let lastTerms = { url: new URL(".", location.href).href.replace(/\/$/, "") };

/**
 * @param {{ id?: string, hasCredentials?: boolean }} device without an id, the dialog asks for one
 * @param {() => void} [issued] called once the new code is shown
 */
export function issueCode({ id, hasCredentials }, issued) {
  const address = input("url", { value: lastTerms.url, required: true, inputmode: "url", oninput: warn });
  const warnings = h("div", { role: "status" });

  function warn() {
    const lines = addressWarnings(address.value.trim());
    patch(warnings, lines.length > 0 && notice("warning", bullets(lines)));
  }

  /** @param {import("../ui/forms.js").Values} values */
  async function submit({ device = id ?? "", ...terms }) {
    const body = { ...terms, ttlSeconds: Number(terms.ttlSeconds) };
    const ifLost = "If it was, nobody has the new code, and any earlier one has ended. Try again.";
    const code = await change("POST", path`devices/${device}/enrolment`, { body, ifLost });
    lastTerms = terms;
    showInvitation(code, {
      cancel: () => cancelCode(device),
      another: (used, close) => issueCode({ id: device, hasCredentials: hasCredentials || used }, close),
    });
    issued?.();
  }

  warn();
  return openDialog(
    { title: id ? `Issue a code for ${id}` : "Issue an enrolment code", confirm: "Issue", submit },
    h("p", {}, "With the code, the device fetches its own credentials. Any earlier code of the device ends."),
    hasCredentials &&
      notice(
        "warning",
        "Using the code ends the present credentials as after a theft: the keys that the device wrote with are revoked.",
      ),
    !id && field("Device", input("device", { required: true, maxlength: 64 }), "One that this token has created."),
    field("Gateway’s address", address, "As the device reaches it."),
    warnings,
    field(
      "Certificate’s fingerprint (optional)",
      input("fingerprint", { value: lastTerms.fingerprint }),
      "Its SHA-256, if a proxy answers at that address. Otherwise the gateway gives its own, if you reach it over TLS.",
    ),
    field("Lasts for", select("ttlSeconds", LIFETIMES, lastTerms.ttlSeconds)),
  );
}

/** @param {string} id */
export function cancelCode(id) {
  async function submit() {
    await change("DELETE", path`devices/${id}/enrolment`);
    // The gateway answers alike if the code was used a moment ago.
    if ((await enrolmentOf(id))?.usedAt) {
      throw new Error("the code had already been used; if the wrong device used it, its credentials must be revoked");
    }
    toast(`The code of ${id} is cancelled.`);
  }

  return openDialog(
    { title: `Cancel the code of ${id}?`, confirm: "Cancel the code", cancel: "Keep it", danger: true, submit },
    h("p", {}, "Nobody can enrol with it any more. Any credentials that the device has stay valid."),
  );
}
