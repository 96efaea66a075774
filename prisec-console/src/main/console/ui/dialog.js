// Every change is made from a dialog of this file, which stays open until the operator has seen the outcome.
import { fill, h } from "../lib/dom.js";
import { refreshPage } from "../lib/follow.js";
import { askBeforeUnload } from "../lib/session.js";
import { form } from "./forms.js";
import { notice, stack } from "./layout.js";
import { requireCurrentPreview } from "./preview.js";

/** @typedef {import("../lib/dom.js").Content} Content */
/** @typedef {import("./forms.js").Values} Values */

/**
 * @typedef {object} Options
 * @property {string} title
 * @property {string} confirm the text of the main button
 * @property {(values: Values) => unknown} [submit] without it the dialog only informs. If it returns another dialog,
 *   such as a review, this one waits beneath with what was typed, and closes once that one has succeeded.
 * @property {string | false} [cancel] the text of the other button
 * @property {boolean} [danger]
 * @property {boolean} [wide]
 */

const SUCCEEDED = "succeeded";

/** @type {Map<HTMLDialogElement, () => void>} those that may not be dismissed now, each with how it says why */
const held = new Map();

askBeforeUnload(() => held.size > 0);

/**
 * Opens a modal form, which closes once `submit` has succeeded. The page is then brought up to date.
 * @param {Options} options
 * @param {Content[]} content
 */
export function openDialog({ title, confirm, submit, cancel = submit && "Cancel", danger, wide }, ...content) {
  const dialog = modal(title, wide);
  const waiting = h("div", { role: "status" });
  const sayWaiting = () => fill(waiting, notice("info", "The console is still waiting for the gateway’s answer."));

  /** @param {Values} values */
  async function submitAndClose(values) {
    const address = location.hash;
    held.set(dialog, sayWaiting);
    let next;
    try {
      await requireCurrentPreview(dialog);
      next = await submit?.(values);
    } finally {
      held.delete(dialog);
      fill(waiting);
      // Also after a failure, since the change may have been made all the same.
      if (submit && location.hash === address) {
        refreshPage();
      }
    }
    if (next instanceof HTMLDialogElement) {
      next.addEventListener("close", () => next.returnValue === SUCCEEDED && dialog.close(SUCCEEDED));
    } else {
      dialog.close(SUCCEEDED);
    }
  }

  const buttons = [
    cancel && h("button", { type: "button", class: "cancel", onclick: () => dismiss(dialog) }, cancel),
    h("button", { class: danger ? "primary danger" : "primary" }, confirm),
  ];
  return show(dialog, form(submitAndClose, [h("h2", {}, title), stack(...content), waiting], buttons));
}

/**
 * Shows a secret that cannot be had again. Until `keep` is called, only pressing Done twice closes the dialog.
 * @param {string} title
 * @param {string} notKept the warning for an operator who leaves too early
 * @param {(keep: () => void) => Content} content
 */
export function openSecret(title, notKept, content) {
  const dialog = modal(title);
  const warning = h("div", { role: "alert" });

  function warn() {
    fill(warning, notice("bad", `${notKept} Press Done to go without.`));
  }

  function keep() {
    held.delete(dialog);
    fill(warning);
  }

  function done() {
    if (held.has(dialog) && !warning.hasChildNodes()) {
      warn();
    } else {
      keep();
      dialog.close();
    }
  }

  held.set(dialog, warn);
  dialog.toggleAttribute("data-secret", true);
  // Not a submit button, which a stray Enter in a field would press.
  const button = h("button", { type: "button", class: "primary", onclick: done }, "Done");
  return show(dialog, stack(h("h2", {}, title), content(keep), warning, h("footer", { class: "row" }, button)));
}

/** Closes those that have nothing to lose. */
export function closeDialogs() {
  document
    .querySelectorAll("dialog")
    .forEach((dialog) => held.has(dialog) || "secret" in dialog.dataset || dialog.close());
}

/** Resolves once no dialog shows a secret. */
export async function secretsClosed() {
  for (let dialog; (dialog = document.querySelector("dialog[data-secret]"));) {
    await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  }
}

/**
 * @param {string} title
 * @param {boolean} [wide]
 */
function modal(title, wide) {
  const dialog = h("dialog", { "aria-label": title, class: wide && "wide" });
  dialog.addEventListener("cancel", (event) => {
    // A file input sends this event too.
    if (event.target === dialog && held.has(dialog)) {
      event.preventDefault();
      dismiss(dialog);
    }
  });
  dialog.addEventListener("close", () => {
    // A browser lets a page refuse only the first Escape.
    if (held.has(dialog)) {
      dialog.showModal();
      return;
    }
    dialog.remove();
    // What opened it may have gone too, such as another dialog.
    if (document.activeElement === document.body) {
      document.querySelector("main")?.focus({ preventScroll: true });
    }
  });
  return dialog;
}

/**
 * @param {HTMLDialogElement} dialog
 * @param {HTMLElement} content
 */
function show(dialog, content) {
  dialog.append(content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @param {HTMLDialogElement} dialog */
function dismiss(dialog) {
  const sayWhyNot = held.get(dialog);
  if (sayWhyNot) {
    sayWhyNot();
  } else {
    dialog.close();
  }
}
