import { h } from "../lib/dom.js";
import { may } from "../lib/session.js";
import { messageOf, toast } from "./feedback.js";

/**
 * A button for a token without the scope stays in view and in the tab order, and says why it does nothing.
 * @param {string} text
 * @param {() => unknown} act
 * @param {{ look?: string, needs?: string, label?: string }} options `label` tells the buttons of a table's rows apart
 */
export function button(text, act, { look = "", needs, label } = {}) {
  const lack = needs && !may(needs) && `This needs a token with the scope ${needs}.`;
  const onclick = (/** @type {Event} */ { currentTarget }) =>
    lack ? toast(lack) : whileBusy(/** @type {HTMLElement} */ (currentTarget), act).catch(report);
  return h(
    "button",
    { type: "button", class: look, title: lack, "aria-label": label, "aria-disabled": lack && "true", onclick },
    text,
  );
}

/**
 * Drops a second press while the first is at work.
 * @param {HTMLElement} control
 * @param {() => unknown} act
 */
export async function whileBusy(control, act) {
  if (control.ariaBusy !== "true") {
    control.ariaBusy = "true";
    try {
      await act();
    } finally {
      control.ariaBusy = null;
    }
  }
}

/**
 * @param {string} text
 * @param {() => string} value
 * @param {() => void} [copied]
 */
export function copyButton(text, value, copied) {
  return button(text, async () => {
    if (!isSecureContext) {
      throw new Error("a browser lets a page copy only over HTTPS; select the text and copy it yourself");
    }
    await navigator.clipboard.writeText(value());
    toast("Copied.");
    copied?.();
  });
}

/** @param {unknown} error */
function report(error) {
  toast(messageOf(error));
}
