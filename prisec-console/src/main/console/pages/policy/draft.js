// A draft has the shape of a policy, but holds only what the operator chose. What follows from that, such as a preset's
// denials, is left to policyOf, so that undoing an edit undoes all of it. Each edit gives a new draft.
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
 * A saved policy with the preset standards denies every other suite, and so hides which ones the operator denied.
 * @param {Api.Policy} saved
 * @param {Api.Policy | undefined} beforeStandards the last policy that had another preset
 * @param {Api.Suite[]} suites
 * @returns {Api.Policy}
 */
export function draftOf(saved, beforeStandards, suites) {
  const source = (/** @type {Api.Suite} */ { standard }) =>
    standard || saved.preset !== "standards" ? saved : beforeStandards;
  return { ...saved, deny: suites.filter((suite) => source(suite)?.deny.includes(suite.id)).map(({ id }) => id) };
}

/**
 * Adds the preset's denials, and raises each minimum that may not be weaker than another.
 * @param {Api.Policy} draft
 * @param {Api.Suite[]} suites
 * @returns {Api.Policy}
 */
export function policyOf(draft, suites) {
  const denied = suites.filter(
    ({ id, standard }) => draft.deny.includes(id) || (draft.preset === "standards" && !standard),
  );
  const raised = CELLS.reduce(
    (policy, cell) => withMinimum(policy, cell, stronger(minimumOf(draft, cell), floorOf(draft, cell))),
    draft,
  );
  return { ...raised, deny: denied.map(({ id }) => id) };
}

/**
 * @param {Api.Policy} draft
 * @param {Cell} cell
 * @param {Api.Strength} strength
 * @returns {Api.Policy}
 */
export function withMinimum(draft, { type, level }, strength) {
  return { ...draft, minimum: { ...draft.minimum, [type]: { ...draft.minimum[type], [level]: strength } } };
}

/**
 * @param {Api.Policy} draft
 * @param {string} suite
 * @param {boolean} allowed
 */
export function withSuite(draft, suite, allowed) {
  return { ...draft, deny: allowed ? draft.deny.filter((each) => each !== suite) : [...draft.deny, suite] };
}

/**
 * @param {Api.Policy} draft
 * @param {string} profile
 * @param {string} suite "" for no pin
 */
export function withPin(draft, profile, suite) {
  const pins = Object.entries({ ...draft.pins, [profile]: suite }).filter(([, pinned]) => pinned !== "");
  return { ...draft, pins: Object.fromEntries(pins) };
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
