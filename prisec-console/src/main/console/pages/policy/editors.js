import { h } from "../../lib/dom.js";
import { ENVIRONMENT_TYPES, LEVELS, words } from "../../lib/format.js";
import { byId, choice, field, select } from "../../ui/forms.js";
import { card } from "../../ui/layout.js";
import { bits, floorOf, minimumOf, withMinimum, withPin, withSuite } from "./draft.js";

/** @typedef {(change: (draft: Api.Policy) => Api.Policy) => void} Edit */

const STRENGTHS = [128, 192, 256].flatMap((keyBits) => [64, 128].map((tagBits) => ({ keyBits, tagBits })));

/**
 * @param {Api.Policy} policy
 * @param {Edit} edit
 */
export function minimumsEditor(policy, edit) {
  const levelRow = (/** @type {string} */ level) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, words(level)),
      ENVIRONMENT_TYPES.map((type) => h("td", {}, minimumControl(policy, { type, level }, edit))),
    );
  const headings = ["LEVEL", ...ENVIRONMENT_TYPES].map((name) => h("th", { scope: "col" }, words(name)));
  return card(
    {
      title: "Minimums",
      note: "Key and tag bits. Each also holds for higher levels, and a private place’s hold everywhere.",
    },
    h("table", { class: "minimums" }, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, LEVELS.map(levelRow))),
  );
}

/**
 * @param {Api.Policy} policy
 * @param {import("./draft.js").Cell} cell
 * @param {Edit} edit
 */
function minimumControl(policy, cell, edit) {
  const floor = floorOf(policy, cell);
  const possible = STRENGTHS.filter(({ keyBits, tagBits }) => keyBits >= floor.keyBits && tagBits >= floor.tagBits);
  const control = select(
    `${cell.type}.${cell.level}`,
    possible.map((strength) => [bits(strength), bits(strength)]),
    bits(minimumOf(policy, cell)),
  );
  control.ariaLabel = `${words(cell.level)} in a ${cell.type.toLowerCase()} place`;
  control.addEventListener("change", () =>
    edit((draft) => withMinimum(draft, cell, possible[control.selectedIndex] ?? minimumOf(policy, cell))),
  );
  return control;
}

/**
 * @param {Api.Policy} policy
 * @param {Api.Suite[]} suites
 * @param {Edit} edit
 */
export function suitesEditor(policy, suites, edit) {
  const preset = select(
    "preset",
    [
      ["prisec", "Every suite"],
      ["standards", "Standards only"],
    ],
    policy.preset,
  );
  preset.ariaLabel = "Preset";
  preset.addEventListener("change", () => edit((draft) => ({ ...draft, preset: preset.value })));
  const boxes = suites.map(({ id, standard }) => {
    const allowed = !policy.deny.includes(id);
    const disabled = policy.preset === "standards" && !standard;
    return choice(id, {
      name: id,
      checked: allowed,
      disabled,
      onchange: () => edit((draft) => withSuite(draft, id, !allowed)),
    });
  });
  return card(
    { title: "Allowed suites", note: "Untick a suite to deny it to every device.", actions: preset },
    h("div", { class: "columns" }, boxes),
  );
}

/**
 * @param {Api.Policy} policy
 * @param {string[]} profiles
 * @param {Api.Suite[]} suites
 * @param {Edit} edit
 */
export function pinsEditor(policy, profiles, suites, edit) {
  const allowed = byId(suites.filter(({ id }) => !policy.deny.includes(id)));
  const fields = profiles.map((profile) => {
    const control = select(profile, [["", "No pin"], ...allowed], policy.pins[profile]);
    control.addEventListener("change", () => edit((draft) => withPin(draft, profile, control.value)));
    return field(profile, control);
  });
  return card(
    { title: "Pins", note: "A pin overrides the evidence, but is set aside where it is too weak." },
    h("div", { class: "pins" }, fields),
  );
}
