// The sites that the benchmark loads. They have the same shape and the same first ids, so one address fits both.

/** @typedef {Record<"devices" | "users" | "groups" | "environments" | "channels", number>} Size */

/** @type {Size} */
export const SMALL = { devices: 20, users: 10, groups: 4, environments: 2, channels: 4 };

/** @type {Size} */
export const LARGE = { devices: 10_000, users: 5000, groups: 500, environments: 10, channels: 50 };

const PROFILES = ["esp32", "redmi-note-3", "raspberry-pi-4", "galaxy-core-prime"];
const LEVELS = ["GUEST", "BASIC", "ADVANCED", "ADMIN"];
const TYPES = ["PRIVATE", "PUBLIC", "RESTRICTED"];
const OFFICE_HOURS = [{ days: ["mon", "tue", "wed", "thu", "fri"], from: "08:00", to: "18:00" }];
const NIGHTS = [{ from: "22:00", to: "06:00" }];
const DEVICES_PER_FILE = 2000;

/**
 * The worst cases come first: group-0 has every user, and so every device has a level in environment-0.
 * @param {import("../test/support/gateway.js").Gateway} gateway
 * @param {Size} size
 */
export async function loadSite(gateway, size) {
  const devices = range(size.devices).map((n) => ({
    id: `device-${n}`,
    profile: PROFILES[n % PROFILES.length],
    owner: `user-${n % size.users}`,
  }));
  for (let start = 0; start < devices.length; start += DEVICES_PER_FILE) {
    await gateway.call("POST", "site?credentials=true", { devices: devices.slice(start, start + DEVICES_PER_FILE) });
  }
  const channels = range(size.channels).map((n) => channel(n, size));
  await gateway.call("POST", "site", {
    groups: Object.fromEntries(range(size.groups).map((n) => [`group-${n}`, membersOf(n, size)])),
    environments: range(size.environments).map((n) => environment(n, size)),
    channels,
  });
  // So that every channel has an active key.
  for (const { id } of channels) {
    await gateway.call("POST", "devices/device-0/seal", { topic: `${id}/device-0`, payload: "b24=" });
  }
}

/**
 * @param {number} group
 * @param {Size} size
 */
function membersOf(group, { users, groups }) {
  return range(users)
    .filter((user) => group === 0 || user % (groups - 1) === group - 1)
    .map((user) => `user-${user}`);
}

/**
 * Two in three of its groups have hours, and one user in ten has a level of their own somewhere.
 * @param {number} n
 * @param {Size} size
 */
function environment(n, size) {
  const groups = range(size.groups)
    .filter((group) => group % size.environments === n)
    .map((group) => [
      `group-${group}`,
      { level: LEVELS[group % 4], during: [undefined, OFFICE_HOURS, NIGHTS][group % 3] },
    ]);
  const users = range(size.users / 10)
    .filter((tenth) => tenth % size.environments === n)
    .map((tenth) => [`user-${tenth * 10}`, LEVELS[tenth % 4]]);
  return {
    id: `environment-${n}`,
    type: TYPES[n % TYPES.length],
    timeZone: "Europe/Lisbon",
    groups: Object.fromEntries(groups),
    users: Object.fromEntries(users),
    devices: { "device-0": "ADMIN" },
  };
}

/**
 * @param {number} n
 * @param {Size} size
 */
function channel(n, { environments }) {
  const id = `channel-${n}`;
  const place = `environment-${n % environments}`;
  return { id, environment: place, topic: `${id}/{writer}`, kind: "state", write: "BASIC", read: "GUEST" };
}

/** @param {number} length */
function range(length) {
  return Array.from({ length }, (_, n) => n);
}
