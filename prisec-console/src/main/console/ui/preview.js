// What a dialog says that its change would do. `openDialog` sends nothing while that is no longer so.
import { ApiError, isOutage } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { stack } from "./layout.js";
import { region } from "./live.js";

/** @typedef {import("../lib/dom.js").Content} Content */

/** @type {WeakMap<Element, () => Promise<boolean>>} each says whether its preview was stale, and shows it anew if so */
const renewals = new WeakMap();

/**
 * The preview of a change that is settled before its dialog opens.
 * @param {() => Promise<Content>} load
 */
export async function preview(load) {
  const element = stack(await load());
  let shown = gistOf(element);
  return watched(element, async () => {
    const latest = stack(await load());
    if (gistOf(latest).isEqualNode(shown)) {
      return false;
    }
    shown = gistOf(latest);
    fill(element, [...latest.childNodes]);
    return true;
  });
}

/**
 * The preview of a form, to be reloaded as that is filled in.
 * @template {object} Q
 * @param {() => Q} question what the form holds
 * @param {(asked: Q) => Promise<Content>} load
 */
export function formPreview(question, load) {
  /** @type {Q} */
  let lastAsked;
  /** @type {{ asked: Q, gist: Node } | undefined} */
  let shown;
  const effect = region(async () => {
    const asked = (lastAsked = question());
    let content;
    try {
      return (content = stack(await load(asked)));
    } finally {
      if (asked === lastAsked) {
        shown = content && { asked, gist: gistOf(content) };
      }
    }
  });
  const element = watched(h("div", { "aria-live": "polite" }, effect), async () => {
    // The form may be ahead of its preview, and the operator's own typing is no news.
    const seen = shown;
    if (!seen || gistOf(stack(await load(seen.asked))).isEqualNode(seen.gist)) {
      return false;
    }
    await effect.reload();
    return true;
  });
  return Object.assign(element, { reload: effect.reload });
}

/**
 * A detail that changes whenever devices take keys. If it counted, a busy device could never be revoked.
 * @param {Content[]} content
 */
export function drifting(...content) {
  return h("span", { "data-drifts": true }, ...content);
}

/** @param {HTMLElement} dialog */
export async function requireCurrentPreview(dialog) {
  const element = dialog.querySelector("[data-preview]");
  const wasStale = await (element && renewals.get(element))?.().catch((error) =>
    // The change itself meets the same refusal and explains it better, or finds that it has been made already.
    error instanceof ApiError && !isOutage(error) ? false : Promise.reject(error),
  );
  if (wasStale) {
    throw new Error(
      "this was not sent, because things have changed meanwhile; check the new preview and confirm again",
    );
  }
}

/**
 * @param {HTMLElement} element
 * @param {() => Promise<boolean>} renew
 */
function watched(element, renew) {
  element.toggleAttribute("data-preview", true);
  renewals.set(element, renew);
  return element;
}

/** @param {HTMLElement} content */
function gistOf(content) {
  const copy = /** @type {HTMLElement} */ (content.cloneNode(true));
  copy.querySelectorAll("[data-drifts]").forEach((detail) => detail.remove());
  return copy;
}
