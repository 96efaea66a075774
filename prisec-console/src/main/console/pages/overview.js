import { editEnvironment } from "../dialogs/environment.js";
import { ApiError, get, getHealth } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { LEVELS, count, whole, words } from "../lib/format.js";
import { addressOf } from "../lib/routes.js";
import { repeat } from "../lib/timing.js";
import { badge, linkTo } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { feed } from "../ui/events.js";
import { region } from "../ui/feedback.js";
import { card, emptyState, muted, pageHeader, panel, stack } from "../ui/layout.js";
import { paged } from "../ui/table.js";
import { membersTable } from "./members.js";
import { unprovenChannels } from "./proofs.js";

/** @type {Record<string, string>} */
const PARTS = { broker: "MQTT", coap: "CoAP", database: "database" };

/** @param {import("../lib/routes.js").Visit} visit */
export function overviewPage({ left }) {
  let newestChange = 0;
  let shownChange = 0;
  let paused = false;
  const details = h("div");
  const tiles = region(summaryOrOutage);
  const environments = paged(6, (paging) => get("environments", paging), environmentCards, noEnvironments);
  const unproven = unprovenChannels();
  const activity = region(async () => {
    /** @type {Api.Page<Api.Event>} */
    const { items } = await get("events", { limit: 12 });
    // A refusal changes nothing, though a flood of them may hide what did.
    newestChange = (items.find(({ type }) => type !== "REFUSAL") ?? items[0])?.id ?? 0;
    return items.length > 0 ? feed(items) : emptyState("Nothing yet", "Grants, refusals and key changes appear here.");
  });
  const pause = button("Pause", togglePause, { look: "small" });

  /** While the gateway does not answer, the tiles say so for the whole page. */
  async function summaryOrOutage() {
    try {
      const content = await summary();
      if (details.hidden) {
        await Promise.all([unproven, environments, activity].map((part) => part.reload({ quietly: true })));
        details.hidden = false;
      }
      return content;
    } catch (error) {
      details.hidden = error instanceof ApiError && error.code === "UNREACHABLE";
      throw error;
    }
  }

  function togglePause() {
    paused = !paused;
    pause.textContent = paused ? "Resume" : "Pause";
  }

  repeat(2000, left, async () => {
    if (!paused) {
      await Promise.all([activity.reload({ quietly: true }), tiles.reload({ quietly: true })]);
      if (shownChange !== newestChange) {
        shownChange = newestChange;
        await Promise.all([unproven, environments].map((part) => part.reload({ quietly: true })));
      }
    }
  });

  const wholeTrail = h("a", { href: addressOf("audit") }, "Open the audit trail");
  const live = card({ title: "Live activity", actions: pause }, activity, wholeTrail);
  details.append(stack(unproven, h("div", { class: "with-aside" }, environments, live)));
  return [
    pageHeader({
      title: "Overview",
      lead: "Who is where, at what level, and under which suite.",
      actions: addButton(),
    }),
    tiles,
    details,
  ];
}

function addButton(look = "") {
  return button("Add an environment", () => editEnvironment(), { needs: "admin", look });
}

function noEnvironments() {
  const advice = "An environment is a place, such as a home or a theatre. Add one, then its channels and devices.";
  return panel(emptyState("No environments yet", advice, addButton("primary")));
}

async function summary() {
  /** @type {[Api.Health, Api.Summary | null]} Health is shown even when the database cannot count. */
  const [health, site] = await Promise.all([getHealth(), get("summary").catch(() => null)]);
  const parts = Object.entries(health.components).map(([name, { status }]) => ({ name: PARTS[name] ?? name, status }));
  const down = parts.filter(({ status }) => status !== "UP");
  const names = (down.length > 0 ? down : parts).map(({ name }) => name).join(", ");
  return h(
    "dl",
    { class: "tiles" },
    down.length > 0
      ? tile("Health", "Failing", `Down: ${names}`, "failing")
      : tile("Health", "Working", names, "working"),
    site && [
      tile("Devices", whole(site.devices), `${whole(site.devicesWithCredentials)} with credentials`),
      tile("Channels", whole(site.channels), `in ${count(site.environments, "environment")}`),
      tile("Active keys", whole(site.activeKeys), "held by writers"),
    ],
  );
}

/**
 * @param {string} name
 * @param {string} value
 * @param {string} note
 */
function tile(name, value, note, state = "") {
  return h(
    "div",
    { class: "card" },
    h("dt", {}, name),
    h("dd", { class: `value ${state}` }, value),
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
