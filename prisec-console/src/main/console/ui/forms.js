import { ApiError, hasCode } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { afterTyping } from "../lib/timing.js";
import { whileBusy } from "./buttons.js";
import { failure } from "./feedback.js";

/** @typedef {import("../lib/dom.js").Attributes} Attributes */
/** @typedef {import("../lib/dom.js").Content} Content */
/** @typedef {[value: string, text: string]} Option */
/** @typedef {Record<string, string>} Values */

let fieldsMade = 0;

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {Content} [hint]
 */
export function field(label, control, hint) {
  control.id = `field-${++fieldsMade}`;
  const help = hint ? h("small", { id: `${control.id}-hint` }, hint) : null;
  if (help) {
    control.setAttribute("aria-describedby", help.id);
  }
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control, help);
}

/**
 * @param {string} name
 * @param {Attributes} attributes
 */
export function input(name, attributes = {}) {
  return h("input", { name, autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
}

/**
 * A date with a time of day, and no zone.
 * @param {string} name
 * @param {string} [value]
 */
export function timeInput(name, value) {
  return partedInput(name, { type: "datetime-local", value, max: "9999-12-31T23:59" });
}

/**
 * @param {string} name
 * @param {string} [value]
 */
export function dateInput(name, value) {
  return partedInput(name, { type: "date", value, max: "9999-12-31" });
}

/**
 * Half a date has the same value as none, so a browser sends no input event between the two.
 * @param {string} name
 * @param {Attributes} attributes
 */
function partedInput(name, attributes) {
  const control = input(name, attributes);
  let wasIncomplete = false;
  control.addEventListener("keyup", () => {
    if (control.validity.badInput !== wasIncomplete) {
      wasIncomplete = control.validity.badInput;
      control.dispatchEvent(new Event("input", { bubbles: true }));
    }
  });
  return control;
}

/**
 * @param {string} name
 * @param {string[]} lines
 * @param {Attributes} attributes
 */
export function textArea(name, lines, attributes = {}) {
  const element = h("textarea", { name, rows: 4, autocapitalize: "off", spellcheck: "false", ...attributes });
  // As a child, the text would have some characters spelt out, and be saved so.
  element.value = lines.join("\n");
  return element;
}

/**
 * A value that is not among the options is added to them, so that the form never shows other than what is in force.
 * @param {string} name
 * @param {Option[]} options
 * @param {string} [value]
 */
export function select(name, options, value) {
  /** @type {Option[]} */
  const all = value && !options.some(([known]) => known === value) ? [...options, [value, value]] : options;
  return h(
    "select",
    { name },
    all.map(([each, text]) => h("option", { value: each, selected: each === value }, text)),
  );
}

/**
 * @param {string[]} constants
 * @returns {Option[]}
 */
export function inWords(constants) {
  return constants.map((constant) => [constant, words(constant)]);
}

/**
 * @param {{ id: string }[]} things
 * @returns {Option[]}
 */
export function byId(things) {
  return things.map(({ id }) => [id, id]);
}

/**
 * @param {Content} label
 * @param {Attributes} attributes
 * @param {string} [hint]
 */
export function choice(label, attributes, hint) {
  const text = h("span", {}, label, hint && h("small", {}, hint));
  return h("label", { class: "choice" }, h("input", { type: "checkbox", ...attributes }), text);
}

/**
 * @param {string} legend
 * @param {Content[]} controls
 */
export function group(legend, ...controls) {
  return h("fieldset", {}, h("legend", {}, legend), ...controls);
}

/** @param {Content[]} fields */
export function sideBySide(...fields) {
  return h("div", { class: "side-by-side" }, ...fields);
}

/**
 * @param {HTMLFormElement} element
 * @returns {Values} trimmed, and without those that are blank
 */
export function valuesOf(element) {
  const pairs = [...new FormData(element)].map(([name, value]) => [name, String(value).trim()]);
  return Object.fromEntries(pairs.filter(([, value]) => value !== ""));
}

/**
 * For a form that is never submitted, and so never checked by the browser. Half a date must not pass for none.
 * @param {HTMLFormElement} element
 */
export function completeValuesOf(element) {
  const faulty = [...element.querySelectorAll("input")].find(({ validity }) => validity.badInput);
  if (faulty) {
    throw new Error(
      `the date in “${faulty.labels?.[0]?.textContent}” is incomplete or does not exist; correct it or clear it`,
    );
  }
  return valuesOf(element);
}

/** @param {string | undefined} text names parted by commas or spaces */
export function listOf(text) {
  return text?.split(/[\s,;]+/).filter(Boolean);
}

/**
 * A form that shows why it failed, marks the field at fault, and keeps what was typed.
 * @param {(values: Values) => unknown} submit
 * @param {Content} fields
 * @param {Content} buttons
 */
export function form(submit, fields, buttons) {
  const problem = h("div");
  const element = h("form", { class: "stack" }, fields, problem, h("footer", { class: "row" }, buttons));
  let isOutcomeUnknown = false;

  function clearProblem() {
    fill(problem);
    element.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  }

  // A refusal is about what was typed then, but a lost answer stays lost.
  element.addEventListener("input", () => isOutcomeUnknown || clearProblem());
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    clearProblem();
    whileBusy(element, () => submit(valuesOf(element))).catch((error) => {
      isOutcomeUnknown = hasCode(error, "OUTCOME_UNKNOWN");
      fill(problem, failure(error));
      const faulty = error instanceof ApiError && element.elements.namedItem(error.field?.split(/\W/)[0] ?? "");
      if (faulty instanceof HTMLElement) {
        faulty.ariaInvalid = "true";
        faulty.focus();
      }
    });
  });
  return element;
}

/**
 * A form that takes effect as it is filled in.
 * @param {Attributes} attributes
 * @param {(values: Values) => unknown} changed
 * @param {Content[]} fields
 */
export function liveForm(attributes, changed, ...fields) {
  const element = h("form", attributes, ...fields);
  element.addEventListener("submit", (event) => event.preventDefault());
  element.addEventListener(
    "input",
    afterTyping(() => changed(valuesOf(element))),
  );
  return element;
}
