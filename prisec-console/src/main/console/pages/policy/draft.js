// Edits to a policy. Each gives a new policy and leaves the old one as it was.
import { ENVIRONMENT_TYPES, LEVELS, words } from "../../lib/format.js";

/** @typedef {{ type: string, level: string }} Cell */

/** @type {Cell[]} */
export const CELLS = ENVIRONMENT_TYPES.flatMap((type) => LEVELS.map((level) => ({ type, level })));

/** @type {Api.Strength} */
const WEAKEST = { keyBits: 128, tagBits: 64 };

/**
 * @param {Api.Policy} policy
 * @param {Cell} cell
 */
export function minimumOf(policy, { type, level }) {
  return policy.minimum[type]?.[level] ?? WEAKEST;
}

/**
 * The strongest of the other minimums that hold for a cell: those of lower levels, and those of private places.
 * @param {Api.Policy} policy
 * @param {Cell} cell
 */
export function floorOf(policy, { type, level }) {
  const others = CELLS.filter((other) => other.type !== type || other.level !== level);
  return others
    .filter((other) => [type, "PRIVATE"].includes(other.type) && LEVELS.indexOf(other.level) <= LEVELS.indexOf(level))
    .map((other) => minimumOf(policy, other))
    .reduce(stronger, WEAKEST);
}

/**
 * Sets one minimum, and raises those that may not be weaker than it.
 * @param {Api.Policy} policy
 * @param {Cell} cell
 * @param {Api.Strength} strength
 */
export function withMinimum(policy, cell, strength) {
  const next = structuredClone(policy);
  const set = (/** @type {Cell} */ { type, level }, /** @type {Api.Strength} */ value) => {
    next.minimum[type] = { ...next.minimum[type], [level]: value };
  };
  set(cell, strength);
  CELLS.forEach((each) => set(each, stronger(minimumOf(next, each), floorOf(next, each))));
  return next;
}

/**
 * Leaving the preset standards lifts the denials that came with it.
 * @param {Api.Policy} policy
 * @param {string} preset
 * @param {Api.Suite[]} suites
 */
export function withPreset(policy, preset, suites) {
  const denied = suites.filter(({ id, standard }) => (standard ? policy.deny.includes(id) : preset === "standards"));
  return { ...policy, preset, deny: denied.map(({ id }) => id) };
}

/**
 * @param {Api.Policy} policy
 * @param {string} suite
 * @param {boolean} allowed
 */
export function withSuite(policy, suite, allowed) {
  return { ...policy, deny: allowed ? policy.deny.filter((each) => each !== suite) : [...policy.deny, suite] };
}

/**
 * @param {Api.Policy} policy
 * @param {string} profile
 * @param {string} suite "" for no pin
 */
export function withPin(policy, profile, suite) {
  const pins = Object.entries({ ...policy.pins, [profile]: suite }).filter(([, pinned]) => pinned !== "");
  return { ...policy, pins: Object.fromEntries(pins) };
}

/**
 * @param {Api.Policy} before
 * @param {Api.Policy} after
 * @returns {string[]} a sentence for each difference
 */
export function differences(before, after) {
  const denied = after.deny.filter((suite) => !before.deny.includes(suite));
  const allowed = before.deny.filter((suite) => !after.deny.includes(suite));
  const pinned = Object.keys({ ...before.pins, ...after.pins }).filter((id) => before.pins[id] !== after.pins[id]);
  return [
    before.preset !== after.preset && `Starts from the preset ${after.preset}.`,
    ...CELLS.map((cell) => {
      const [was, is] = [before, after].map((policy) => bits(minimumOf(policy, cell)));
      return was !== is && `${words(cell.level)} in a ${cell.type.toLowerCase()} place needs ${is} bits, not ${was}.`;
    }),
    denied.length > 0 && `Denies ${denied.join(", ")}.`,
    allowed.length > 0 && `Allows ${allowed.join(", ")}.`,
    ...pinned.map((id) => (after.pins[id] ? `Pins ${after.pins[id]} for ${id}.` : `Removes the pin for ${id}.`)),
  ].filter((line) => line !== false);
}

/** @param {Api.Strength} strength */
export function bits({ keyBits, tagBits }) {
  return `${keyBits}/${tagBits}`;
}

/**
 * @param {Api.Strength} one
 * @param {Api.Strength} other
 */
function stronger(one, other) {
  return { keyBits: Math.max(one.keyBits, other.keyBits), tagBits: Math.max(one.tagBits, other.tagBits) };
}
