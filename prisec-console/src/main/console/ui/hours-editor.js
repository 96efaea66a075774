import { h } from "../lib/dom.js";
import { capitalised } from "../lib/format.js";
import { DAYS, passesMidnight, WEEKDAYS } from "../lib/hours.js";
import { button } from "./buttons.js";
import { choice, field, group, input } from "./forms.js";
import { row } from "./layout.js";

const MOST_WINDOWS = 24;
const TIME = "([01]?\\d|2[0-3]):[0-5]\\d";

/** @type {Api.Window} */
const WORKING_HOURS = { days: WEEKDAYS.slice(0, 5), from: "08:00", to: "18:00" };

/**
 * The part of a form that edits a level's hours. Each change sends an input event.
 * @param {Api.Window[]} during
 * @param {HTMLElement} zone says which time zone they are in
 */
export function hoursEditor(during, zone) {
  let editors = during.map((window) => windowEditor(window, remove));
  const list = h("div", { class: "windows" }, editors);
  const hint = h("small");
  const adder = button("Add a window", add, { look: "small" });
  const element = group("Hours", hint, zone, list, row(adder));

  function add() {
    const editor = windowEditor(WORKING_HOURS, remove);
    editors.push(editor);
    list.append(editor);
    changed();
    editor.querySelector("input")?.focus();
  }

  /** @param {HTMLElement} editor */
  function remove(editor) {
    editors = editors.filter((each) => each !== editor);
    editor.remove();
    changed();
    adder.focus();
  }

  function changed() {
    editors.forEach((editor, index) => editor.number(index + 1));
    adder.disabled = editors.length >= MOST_WINDOWS;
    zone.hidden = editors.length === 0;
    hint.textContent =
      editors.length === 0
        ? "It counts at all hours. Add a window to limit it to certain days and times."
        : "It counts while a window is open. A holiday is not a weekday, and a whole day is 00:00 to 24:00.";
    element.dispatchEvent(new Event("input", { bubbles: true }));
  }

  changed();
  return Object.assign(element, {
    during: () => (editors.length > 0 ? editors.map((editor) => editor.window()) : undefined),
    isComplete: () => !element.querySelector("input:invalid"),
  });
}

/**
 * @param {Api.Window} given
 * @param {(editor: HTMLElement) => void} remove
 */
function windowEditor(given, remove) {
  const days = DAYS.map((day) => choice(capitalised(day), { value: day, checked: given.days?.includes(day) ?? true }));
  const boxes = days.flatMap((day) => day.querySelector("input") ?? []);
  const from = input("", { value: given.from, required: true, pattern: TIME, title: "From 00:00 to 23:59" });
  const to = input("", { value: given.to, required: true, pattern: `${TIME}|24:00`, title: "From 00:00 to 24:00" });
  const nextDay = h("span", { class: "muted", role: "status" });
  const remover = button("Remove", () => remove(element), { look: "small" });
  const element = h(
    "fieldset",
    { class: "window", oninput: check },
    row(days),
    h("div", { class: "times" }, field("From", from), field("To", to), nextDay, remover),
  );

  /** @returns {Api.Window} */
  function window() {
    const chosen = boxes.filter((box) => box.checked).map((box) => box.value);
    const isEveryDay = chosen.length === DAYS.length && given.days?.length !== DAYS.length;
    return {
      days: isEveryDay ? undefined : chosen,
      from: from.value.padStart(5, "0"),
      to: to.value.padStart(5, "0"),
    };
  }

  function check() {
    const typed = window();
    boxes[0]?.setCustomValidity(typed.days?.length === 0 ? "Choose at least one day." : "");
    to.setCustomValidity(typed.from === typed.to ? "Choose another time. A whole day is 00:00 to 24:00." : "");
    nextDay.textContent = from.validity.valid && to.validity.valid && passesMidnight(typed) ? "the next day" : "";
  }

  /** @param {number} place */
  function number(place) {
    element.ariaLabel = `Window ${place}`;
    remover.ariaLabel = `Remove window ${place}`;
  }

  check();
  return Object.assign(element, { window, number });
}
