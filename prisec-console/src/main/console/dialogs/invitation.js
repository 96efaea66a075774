// Shows an enrolment code once, and follows what becomes of it.
import { h, keepingFocus } from "../lib/dom.js";
import { addressWarnings, enrolmentOf } from "../lib/enrolment.js";
import { Follower } from "../lib/follow.js";
import { patch } from "../lib/patch.js";
import { may } from "../lib/session.js";
import { button, copyButton } from "../ui/buttons.js";
import { openSecret } from "../ui/dialog.js";
import { enrolmentNotice, stateNotice } from "../ui/enrolment.js";
import { messageOf } from "../ui/feedback.js";
import { field, input } from "../ui/forms.js";
import { bullets, facts, notice, row } from "../ui/layout.js";
import { qrCode } from "../ui/qr.js";

/**
 * @typedef {object} Actions
 * @property {() => HTMLDialogElement} cancel
 * @property {(used: boolean, close: () => void) => unknown} another
 */

/**
 * @param {Api.IssuedCode} issued
 * @param {Actions} actions
 */
export function showInvitation(issued, { cancel, another }) {
  const progress = h("div", { class: "stack" });
  const buttons = row();
  let keep = () => {};
  const secret = secretOf(issued, () => keep());
  const dialog = openSecret(`Enrolment code for ${issued.device}`, "You have not copied it.", (release) => {
    keep = release;
    return [progress, secret, buttons];
  });

  function close() {
    keep();
    dialog.close();
  }

  follow(dialog, issued, (latest, problem) => {
    const own = latest?.issuedAt === issued.issuedAt ? latest : null;
    const isOpen = own?.state === "OPEN";
    const used = Boolean(latest?.usedAt);
    if (!isOpen && secret.isConnected) {
      keep();
      keepingFocus(dialog, () => secret.remove());
    }
    patch(
      progress,
      problem && h("div", { role: "alert" }, notice("bad", `${problem} What follows may be out of date.`)),
      own ? enrolmentNotice(own) : endedNotice(latest),
    );
    patch(
      buttons,
      isOpen && button("Cancel the code", cancel, { look: "danger" }),
      own?.state !== "COMPLETE" && (may("admin") || !used) && button("Issue another", () => another(used, close)),
    );
  });
}

/**
 * The console's own following leaves dialogs out.
 * @param {HTMLDialogElement} dialog
 * @param {Api.Enrolment} first
 * @param {(latest: Api.Enrolment | null, problem: string | null) => void} draw also called as the time runs down
 */
function follow(dialog, first, draw) {
  /** @type {Api.Enrolment | null} */
  let latest = first;
  /** @type {unknown} */
  let failure = null;
  const follower = new Follower({
    load: () => enrolmentOf(first.device),
    show: (value) => ([latest, failure] = [value, null]),
    fail: (error) => (failure = error),
  });

  function tick() {
    if (dialog.isConnected) {
      const problem = follower.outage() ?? failure;
      draw(latest, problem ? messageOf(problem) : null);
      if (!document.hidden && follower.isDue()) {
        follower.refresh();
      }
      setTimeout(tick, 250);
    }
  }

  tick();
}

/** @param {Api.Enrolment | null} successor */
function endedNotice(successor) {
  const cause = successor
    ? "Another code has been issued for the device."
    : "It was cancelled, or the device or its credentials have been changed.";
  return stateNotice("warning", "This code has ended", cause);
}

/**
 * @param {Api.IssuedCode} issued
 * @param {() => void} copied
 */
function secretOf({ invitation, code, url, fingerprint, qrCode: rows }, copied) {
  const text = input("invitation", {
    value: invitation,
    readonly: true,
    class: "secret",
    onfocus: () => text.select(),
  });
  text.addEventListener("copy", () => text.selectionStart === 0 && text.selectionEnd === invitation.length && copied());
  const warnings = ["It is shown only now. Whoever has it can become the device.", ...addressWarnings(url)];
  const unpinned = url.startsWith("https:")
    ? "None. The device trusts its platform’s authorities."
    : "None, without TLS.";
  return h(
    "div",
    { class: "stack" },
    h(
      "div",
      { class: "invitation" },
      qrCode(rows, "The invitation as a QR code"),
      facts({
        Code: h("code", { class: "enrolment-code" }, code),
        "Gateway’s address": h("code", {}, url),
        "Certificate’s fingerprint": fingerprint ? h("code", {}, fingerprint) : unpinned,
      }),
    ),
    h(
      "div",
      { class: "with-button" },
      field("Invitation", text, ["All three in one text, for an app or for ", h("code", {}, "prisec enrol"), "."]),
      copyButton("Copy", () => invitation, copied),
    ),
    notice("warning", bullets(warnings)),
  );
}
