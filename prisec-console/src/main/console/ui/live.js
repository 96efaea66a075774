// The parts of a page that follow the gateway. Keep forms outside them, and do not put one inside another.
import { isOutage } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { Follower, refreshPage } from "../lib/follow.js";
import { patch } from "../lib/patch.js";
import { timeOf } from "./badges.js";
import { button } from "./buttons.js";
import { failure, messageOf, skeleton } from "./feedback.js";
import { muted, notice } from "./layout.js";

/** @typedef {import("../lib/dom.js").Content} Content */

/**
 * @template T
 * @typedef {object} Live
 * @property {() => T} value the latest
 * @property {(draw: (value: T) => Content) => HTMLElement} view makes an element that is drawn from each value
 */

/** Tells the whole page's outage, so that its parts need not. */
export const outageBanner = h("div", { class: "outage" });

/** @param {{ error: unknown, currentAt?: number }} [outage] */
export function showOutage(outage) {
  const age = outage?.currentAt && ["This page shows how things were at ", timeOf(outage.currentAt), ". "];
  const text = outage && notice("bad", messageOf(outage.error), " ", age, "The console keeps trying.");
  patch(outageBanner, text && h("div", { role: "alert" }, text));
}

/**
 * A part that loads its own content, and shows that it is loading or has failed. `reload` is for a new question, such
 * as another filter. In a dialog it loads only when it is asked to.
 * @param {() => Promise<Content>} load
 * @param {{ paused?: () => boolean }} options
 */
export function region(load, { paused } = {}) {
  const element = h("div", { class: "region" }, skeleton());

  /** @param {Content} content */
  function show(content) {
    element.ariaBusy = null;
    patch(element, content);
  }

  /** @param {unknown} error */
  function fail(error) {
    show(element.closest("dialog") ? failure(error, reload) : pageFailure(error));
  }

  function reload() {
    element.ariaBusy = "true";
    return follower.restart();
  }

  const follower = new Follower({ load, show, fail, paused });
  follower.attach(element);
  reload();
  return Object.assign(element, { reload });
}

/**
 * What a page is about, such as a device, which several of its parts show.
 * @template T
 * @param {import("../lib/routes.js").Visit} visit is drawn afresh once that is gone
 * @param {() => Promise<T>} load
 * @returns {Promise<Live<T>>} once the first value has come
 */
export async function live({ reload, left }, load) {
  /** @type {T} */
  let value = await load();
  /** @type {(() => void)[]} */
  const views = [];
  const follower = new Follower({
    load,
    show(latest) {
      value = latest;
      views.forEach((redraw) => redraw());
    },
    fail: () => left.aborted || reload(),
  });
  follower.currentAt = Date.now();
  return {
    value: () => value,
    view(draw) {
      const element = h("div", { class: "view" }, draw(value));
      follower.attach(element);
      views.push(() => patch(element, draw(value)));
      return element;
    },
  };
}

/** @param {unknown} error which a page will try again after, so it needs no button */
export function pageFailure(error) {
  return isOutage(error) ? muted("This could not be loaded.") : failure(error);
}

/** For a list that moves too fast to be read. */
export function pauseControl(look = "") {
  let paused = false;
  const control = button("Pause", toggle, { look });

  function toggle() {
    paused = !paused;
    control.textContent = paused ? "Resume" : "Pause";
    note.hidden = !paused;
    refreshPage();
  }

  const note = h("span", { class: "muted", hidden: true }, "Paused");
  return { controls: [note, control], paused: () => paused };
}
