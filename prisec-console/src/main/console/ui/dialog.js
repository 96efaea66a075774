import { h } from "../lib/dom.js";
import { askBeforeUnload } from "../lib/session.js";
import { button } from "./buttons.js";
import { form } from "./forms.js";
import { stack } from "./layout.js";

/** @typedef {import("../lib/dom.js").Content} Content */

askBeforeUnload(() => document.querySelector("dialog[data-shown-once]:not([data-kept])") !== null);

/**
 * Opens a modal form, which closes once `submit` has succeeded. Without `submit` it only informs.
 * @param {object} options
 * @param {string} options.title
 * @param {string} options.confirm the text of the main button
 * @param {(values: import("./forms.js").Values) => unknown} [options.submit]
 * @param {boolean} [options.cancellable]
 * @param {boolean} [options.danger]
 * @param {boolean} [options.wide]
 * @param {boolean} [options.shownOnce] it holds a secret that cannot be had again, so going back leaves it open
 *   and reloading asks first, until it is marked `data-kept`
 * @param {Content[]} content
 */
export function openDialog(
  { title, confirm, submit, cancellable = submit !== undefined, danger = false, wide = false, shownOnce = false },
  ...content
) {
  const dialog = h("dialog", { "aria-label": title, class: wide && "wide", "data-shown-once": shownOnce });
  dialog.addEventListener("close", () => {
    dialog.remove();
    // What opened it may have gone too, such as another dialog.
    if (document.activeElement === document.body) {
      document.querySelector("main")?.focus({ preventScroll: true });
    }
  });
  const buttons = [
    cancellable && button("Cancel", () => dialog.close()),
    h("button", { class: danger ? "primary danger" : "primary" }, confirm),
  ];
  const submitAndClose = async (/** @type {import("./forms.js").Values} */ values) => {
    await submit?.(values);
    dialog.close();
  };
  dialog.append(form(submitAndClose, [h("h2", {}, title), stack(...content)], buttons));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function closeDialogs() {
  document.querySelectorAll("dialog").forEach((dialog) => dialog.hasAttribute("data-shown-once") || dialog.close());
}
