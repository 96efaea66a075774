import { editEnvironment } from "../dialogs/environment.js";
import { get, getHealth } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { LEVELS, count, whole, words } from "../lib/format.js";
import { addressOf } from "../lib/routes.js";
import { badge, linkTo } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { feed } from "../ui/events.js";
import { card, emptyState, muted, pageHeader, panel, stack } from "../ui/layout.js";
import { pauseControl, region } from "../ui/live.js";
import { paged } from "../ui/table.js";
import { needsAttention } from "./attention.js";
import { membersTable } from "./members.js";
import { unprovenChannels } from "./proofs.js";

/** @type {Record<string, string>} */
const PARTS = { broker: "MQTT", coap: "CoAP", database: "database" };

export function overviewPage() {
  const environments = paged(6, (paging) => get("environments", paging), environmentCards, noEnvironments);
  const { controls, paused } = pauseControl("small");
  const wholeTrail = h("a", { href: addressOf("audit") }, "Open the audit trail");
  const activity = card({ title: "Live activity", actions: controls }, region(latestEvents, { paused }), wholeTrail);
  return [
    pageHeader({
      title: "Overview",
      lead: "Who is where, at what level, and under which suite.",
      actions: addButton(),
    }),
    region(summary),
    unprovenChannels(),
    h("div", { class: "with-aside" }, environments, activity),
  ];
}

async function latestEvents() {
  /** @type {Api.Page<Api.Event>} */
  const { items } = await get("events", { limit: 12 });
  return items.length > 0 ? feed(items) : emptyState("Nothing yet", "Grants, refusals and key changes appear here.");
}

function addButton(look = "") {
  return button("Add an environment", () => editEnvironment(), { needs: "admin", look });
}

function noEnvironments() {
  const advice = "An environment is a place, such as a home or a theatre. Add one, then its channels and devices.";
  return panel(emptyState("No environments yet", advice, addButton("primary")));
}

async function summary() {
  const health = await getHealth();
  const parts = Object.entries(health.components).map(([name, { status }]) => ({ name: PARTS[name] ?? name, status }));
  const down = parts.filter(({ status }) => status !== "UP");
  const names = (down.length > 0 ? down : parts).map(({ name }) => name).join(", ");
  /** @type {Api.StatusSummary | null} A failing part is shown even when the database cannot count. */
  const site = health.components.database?.status === "UP" ? await get("summary") : null;
  const tiles = h(
    "dl",
    { class: "tiles" },
    down.length > 0
      ? tile("Health", "Failing", `Down: ${names}`, "failing")
      : tile("Health", "Working", names, "working"),
    tile("Health", "Unknown", "No answer", "unknown"),
    site && [
      tile("Devices", whole(site.devices), `${whole(site.devicesWithCredentials)} with credentials`),
      tile("Channels", whole(site.channels), `in ${count(site.environments, "environment")}`),
      tile("Active keys", whole(site.activeKeys), "held by writers"),
    ],
  );
  return [tiles, site && needsAttention(site)];
}

/**
 * @param {string} name
 * @param {string} value
 * @param {string} note
 */
function tile(name, value, note, state = "") {
  return h(
    "div",
    { class: `card ${state}` },
    h("dt", {}, name),
    h("dd", { class: "value" }, value),
    h("dd", {}, muted(note)),
  );
}

/** @param {Api.Page<Api.Environment>} page */
async function environmentCards({ items }) {
  return stack(await Promise.all(items.map(environmentCard)));
}

/** @param {Api.Environment} environment */
async function environmentCard({ id, type }) {
  /** @type {Api.Standings} */
  const { items, total, byLevel } = await get("standings", { environment: id, limit: 6 });
  const levels = [...LEVELS.toReversed(), "BLOCKED"].filter((level) => byLevel?.[level]);
  const tally = levels.map((level) => `${whole(byLevel?.[level] ?? 0)} ${level.toLowerCase()}`).join(" · ");
  return card(
    { title: [linkTo("environments", id), badge(words(type))], actions: muted(tally) },
    total > 0 ? membersTable(items, id) : muted("No device has a level here."),
    total > items.length && h("a", { href: addressOf(`environments/${id}`) }, `See all ${count(total, "device")}`),
  );
}
