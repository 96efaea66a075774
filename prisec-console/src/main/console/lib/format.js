export const LEVELS = ["GUEST", "BASIC", "ADVANCED", "ADMIN"];
export const ENVIRONMENT_TYPES = ["PRIVATE", "PUBLIC", "RESTRICTED"];

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} number */
export function whole(number) {
  return number.toLocaleString("en");
}

/**
 * @param {number} number
 * @param {string} noun whose plural takes an s
 */
export function count(number, noun) {
  return `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {string} constant such as READER_LEFT, which gives "Reader left" */
export function words(constant) {
  return capitalised(constant.toLowerCase().replaceAll("_", " ").replace("oscore", "OSCORE"));
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {string} clause as the gateway words it, with no capital and no full stop */
export function sentence(clause) {
  return capitalised(clause) + (/[.?]$/.test(clause) ? "" : ".");
}

/** @param {Api.Profile} profile */
export function profileName(profile) {
  if (typeof profile === "string") {
    return profile === "auto" ? "auto (not yet reported)" : profile;
  }
  return profile.base ? `${profile.base}, adjusted` : (profile.name ?? `custom ${profile.architecture}`);
}

/** @param {Api.Afterwards} afterwards what follows a timed level */
export function nextLevel({ level, source }) {
  const origin = {
    STANDING: "the standing level",
    OWNER: "the owner’s level",
    GROUP: "a group’s level",
    NONE: "no level",
  }[source];
  return `${words(level)} (${origin})`;
}

/** @param {number} bytes */
export function size(bytes) {
  return scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB"]);
}

/** @param {number} nanos */
export function duration(nanos) {
  return scaled(nanos, 1000, ["ns", "µs", "ms", "s"]);
}

/** @param {number} microjoules */
export function energy(microjoules) {
  return scaled(microjoules * 1000, 1000, ["nJ", "µJ", "mJ", "J"]);
}

/** @param {number} factor */
export function ratio(factor) {
  return `${threeDigits.format(factor)}×`;
}

/** @param {number} seconds */
export function timeLeft(seconds) {
  if (seconds < 120) {
    return `${Math.max(0, Math.ceil(seconds))} s`;
  }
  const minutes = Math.round(seconds / 60);
  return minutes < 120 ? `${minutes} min` : `${whole(Math.round(minutes / 60))} h`;
}

/** @param {number} seconds */
export function age(seconds) {
  const days = Math.floor(seconds / 86_400);
  return days < 2 ? timeLeft(seconds) : count(days, "day");
}

/**
 * @param {number} amount in the first of the units
 * @param {number} step
 * @param {string[]} units
 */
function scaled(amount, step, units) {
  const power = Math.max(
    0,
    units.findLastIndex((_, index) => amount >= step ** index),
  );
  return `${threeDigits.format(amount / step ** power)} ${units[power]}`;
}
