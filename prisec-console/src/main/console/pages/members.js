import { h } from "../lib/dom.js";
import { profileName } from "../lib/format.js";
import { levelBadge, linkTo, suiteBadge } from "../ui/badges.js";
import { muted, row } from "../ui/layout.js";
import { table } from "../ui/table.js";

/**
 * The devices that have a level in an environment.
 * @param {Api.Standing[]} devices
 * @param {string} environment
 */
export function membersTable(devices, environment) {
  const members = devices.flatMap((device) =>
    device.levels.filter((level) => level.environment === environment).map((level) => ({ ...device, ...level })),
  );
  const element = table(members, {
    Device: ({ id, profile }) => [linkTo("devices", id), h("small", {}, profileName(profile))],
    Owner: ({ owner }) => owner ?? muted("None"),
    Level: ({ level }) => levelBadge(level),
    "Writes in": suitesOf,
  });
  element.classList.add("members");
  return element;
}

/** @param {Api.Standing & Api.Level} member */
function suitesOf({ suites, hasCredentials }) {
  return suites.length > 0 ? row(suites.map(suiteBadge)) : muted(hasCredentials ? "Cannot write" : "No credentials");
}
