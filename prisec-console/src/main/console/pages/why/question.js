import { h } from "../../lib/dom.js";
import { ENVIRONMENT_TYPES, LEVELS } from "../../lib/format.js";
import { field, inWords, input, liveForm, select, valuesOf } from "../../ui/forms.js";
import { disclosure } from "../../ui/layout.js";

/** @typedef {import("../../ui/forms.js").Option} Option */
/** @typedef {import("../../ui/forms.js").Values} Values */

/** What the list of profiles holds besides the built-in ones. */
export const ENROLLED = "enrolled";
export const CUSTOM = "custom";

/** @type {(names: Record<string, string>) => Option[]} */
const options = Object.entries;

const ARCHITECTURES = options({
  "cortex-m": "Cortex-M",
  rv32: "32-bit RISC-V",
  avr: "AVR",
  xtensa: "Xtensa",
  armv7: "ARMv7",
  armv8: "ARMv8",
  "x86-64": "x86-64",
});
const RADIOS = options({
  "": "As the profile",
  none: "None",
  wifi: "Wi-Fi",
  ble: "Bluetooth LE",
  "802.15.4": "802.15.4",
  lora: "LoRa",
  "nb-iot": "NB-IoT",
});
const OBJECTIVES = options({ "": "Automatic", energy: "Energy", latency: "Latency", memory: "Memory" });
const YES_OR_NO = options({ false: "No", true: "Yes" });

/** The numbers that adjust a profile, with their labels. */
const HARDWARE = {
  batteryMah: "Battery, mAh",
  batteryMillivolts: "Battery, mV",
  sleepMicrowatts: "Asleep, µW",
  activeMilliwatts: "At work, mW",
  clockMhz: "Clock, MHz",
  ramBytes: "RAM, bytes",
  flashBytes: "Flash, bytes",
  maxFrameBytes: "Longest frame, bytes",
};

/** @param {string} advice from the gateway, which names a profile's fields where the form has labels */
export function withLabels(advice) {
  return Object.entries(HARDWARE).reduce((text, [name, label]) => text.replaceAll(name, `“${label}”`), advice);
}

/**
 * @param {Values} given
 * @param {Option[]} profiles
 * @param {(values: Values) => void} changed
 */
export function questionForm(given, profiles, changed) {
  /** @type {(name: string, label: string, placeholder?: string) => HTMLElement} */
  const number = (name, label, placeholder) =>
    field(label, input(name, { inputmode: "numeric", value: given[name], placeholder }));
  const kinds = options({ [ENROLLED]: "An enrolled device…", [CUSTOM]: "Describe your own…" });
  const profile = select("profile", [...profiles, ...kinds], given.profile ?? "arduino-uno");
  const enrolled = h("fieldset", {}, field("Device id", input("device", { value: given.device })));
  const custom = h(
    "fieldset",
    {},
    field("Architecture", select("architecture", ARCHITECTURES, given.architecture)),
    field("AES instructions", select("aesInstructions", YES_OR_NO, given.aesInstructions)),
  );
  const radio = field("Radio", select("radio", RADIOS, given.radio));
  const hardware = h(
    "fieldset",
    {},
    radio,
    Object.entries(HARDWARE).map(([name, label]) => number(name, label)),
  );
  const conditions = h(
    "div",
    { class: "more" },
    number("battery", "Battery left, %", "100"),
    number("intervalSeconds", "Seconds between messages", "60"),
    hardware,
  );
  const more = disclosure("Battery, radio and limits", conditions);
  more.open = [...Object.keys(HARDWARE), "radio", "battery", "intervalSeconds"].some((name) => name in given);

  function showWhatApplies() {
    enrolled.disabled = profile.value !== ENROLLED;
    custom.disabled = profile.value !== CUSTOM;
    hardware.disabled = profile.value === ENROLLED;
  }

  function askForBattery() {
    more.open = true;
    hardware.querySelector("input")?.focus();
  }

  profile.addEventListener("change", showWhatApplies);
  showWhatApplies();
  const form = liveForm(
    { class: "card question", "aria-label": "The question" },
    changed,
    field("Device", profile),
    enrolled,
    custom,
    field("Level", select("level", inWords(LEVELS), given.level ?? "BASIC")),
    field("Place", select("environment", inWords(ENVIRONMENT_TYPES), given.environment)),
    number("bytes", "Message, bytes", "Usual"),
    field("Objective", select("objective", OBJECTIVES, given.objective)),
    more,
  );
  return { form, values: () => valuesOf(form), askForBattery, markFault: markFault.bind(null, form) };
}

/**
 * Marks the control that an error is about, and no other.
 * @param {HTMLFormElement} form
 * @param {import("../../lib/api.js").ApiError | null} error
 * @returns {string | null} the problem under the control's label, if there is such a control
 */
function markFault(form, error) {
  const marked = form.querySelector("[aria-invalid]");
  marked?.removeAttribute("aria-invalid");
  const control = error && form.elements.namedItem(controlNameOf(error));
  if (!error || !(control instanceof HTMLInputElement || control instanceof HTMLSelectElement)) {
    return null;
  }
  control.ariaInvalid = "true";
  if (control !== marked) {
    control.closest("details")?.toggleAttribute("open", true);
  }
  return `${control.labels?.[0]?.textContent}: ${withLabels(error.message.replace(`${error.field}: `, ""))}`;
}

/** @param {import("../../lib/api.js").ApiError} error */
function controlNameOf({ code, field: name = "" }) {
  return code === "NOT_FOUND" ? "device" : name.replace(/^profile\./, "").replace(/^base$/, "profile");
}

/**
 * The body of a selection.
 * @param {Values} values
 */
export function requestOf({
  profile,
  device,
  level,
  environment,
  objective,
  radio,
  architecture,
  aesInstructions,
  ...numbers
}) {
  const {
    bytes,
    battery,
    intervalSeconds = 60,
    ...hardware
  } = Object.fromEntries(Object.entries(numbers).map(([name, text]) => [name, numberOf(text)]));
  const conditions = { level, environment, objective, bytes, battery, intervalSeconds };
  if (profile === ENROLLED) {
    return { device, ...conditions };
  }
  const basis = profile === CUSTOM ? { architecture, aesInstructions: aesInstructions === "true" } : { base: profile };
  return { profile: { ...basis, ...hardware, radio }, ...conditions };
}

/** @param {string} text such as 4096 or 4,096. Anything else is passed on, for the gateway to say what is wrong. */
function numberOf(text) {
  return /^(\d+|\d{1,3}([, ]\d{3})+)$/.test(text) ? Number(text.replace(/\D/g, "")) : text;
}
