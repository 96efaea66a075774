import { h } from "../lib/dom.js";
import { profileName } from "../lib/format.js";
import { hoursInWords } from "../lib/hours.js";
import { groupLink, levelBadge, linkTo, suiteBadge } from "../ui/badges.js";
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
    Owner: ({ owner }) => (owner ? linkTo("users", owner) : muted("None")),
    Level: ({ level, setFor, setForId, during }) => [
      levelBadge(level),
      setFor === "GROUP" && h("small", {}, groupLink(setForId)),
      during && h("small", { title: hoursInWords(during) }, "At certain hours"),
    ],
    "Writes in": suitesOf,
  });
  element.classList.add("members");
  return element;
}

/** @param {Api.Standing & Api.Level} member */
function suitesOf({ suites, hasCredentials }) {
  return suites.length > 0 ? row(suites.map(suiteBadge)) : muted(hasCredentials ? "Cannot write" : "No credentials");
}
