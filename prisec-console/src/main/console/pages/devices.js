import { enrolDevice } from "../dialogs/enrol.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, profileName } from "../lib/format.js";
import { patch } from "../lib/patch.js";
import { remember } from "../lib/routes.js";
import { badge, levelBadge, linkTo } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { field, input, liveForm, select, valuesOf } from "../ui/forms.js";
import { emptyState, muted, notice, pageHeader, panel } from "../ui/layout.js";
import { environmentChoice } from "../ui/pickers.js";
import { ATTENTION, briefStatus } from "../ui/status.js";
import { paged, table } from "../ui/table.js";

/** @typedef {import("../ui/forms.js").Option} Option */

const LEVELS_SHOWN = 3;

/** @type {Option[]} */
const REASONS = [
  ["", "Any or none"],
  ...Object.entries(ATTENTION).map(([reason, { name }]) => /** @type {Option} */ ([reason, name])),
];

/** @type {Option[]} */
const CONNECTIONS = [
  ["", "Any"],
  ["true", "Yes"],
  ["false", "No"],
];

const NO_CONNECTIONS = "An outside broker does not say who is connected, so this list is not filtered by that.";

/** @param {import("../lib/routes.js").Visit} visit */
export async function devicesPage({ query }) {
  /** @type {[HTMLElement, Api.StatusSummary]} */
  const [environments, summary] = await Promise.all([environmentChoice(query.environment, "Any"), get("summary")]);
  const knowsConnections = summary.devicesConnected !== null;
  const filters = liveForm(
    { class: "filters", role: "search" },
    filter,
    field(
      "Search",
      input("search", { type: "search", value: query.search, maxlength: 200, placeholder: "Id, owner or profile" }),
    ),
    field("Environment", environments),
    field("Needs attention", select("attention", REASONS, query.attention)),
    knowsConnections && field("Connected", select("connected", CONNECTIONS, query.connected)),
  );
  const leftOut = !knowsConnections && query.connected ? notice("info", NO_CONNECTIONS) : null;
  let chosen = valuesOf(filters);
  const found = h("p", { class: "muted found", role: "status" });
  filters.append(found);
  const list = paged(25, fetchPage, devicesTable, () => noDevices(chosen));

  /** @param {import("../lib/routes.js").Query} paging */
  async function fetchPage(paging) {
    const asked = chosen;
    /** @type {Api.StandingsWithStatus} */
    const page = await get("standings", { ...asked, ...paging });
    if (asked === chosen) {
      patch(found, count(page.total, "device"));
    }
    return page;
  }

  /** @param {import("../ui/forms.js").Values} values */
  function filter(values) {
    chosen = values;
    leftOut?.remove();
    remember("devices", values);
    patch(found);
    list.restart();
  }

  const enrol = button("Enrol a device", () => enrolDevice(), { needs: "enrol", look: "primary" });
  return [
    pageHeader({ title: "Devices", lead: "Everything that can be given a key.", actions: enrol }),
    panel(filters, leftOut, list),
  ];
}

/** @param {import("../ui/forms.js").Values} filters */
function noDevices(filters) {
  if (Object.keys(filters).length === 0) {
    const advice = ["Enrol one here, or thousands at once with ", h("code", {}, "prisec apply"), "."];
    return emptyState("No devices yet", advice);
  }
  return emptyState(
    "No device matches",
    filters.search ? "Each word must be part of a device’s id, owner or profile." : "Try fewer filters.",
  );
}

/** @param {Api.StandingsWithStatus} page */
function devicesTable({ items }) {
  return table(items, {
    Device: ({ id }) => linkTo("devices", id),
    Status: ({ status }) => briefStatus(status),
    Profile: ({ profile }) => profileName(profile),
    Owner: ({ owner }) => (owner ? linkTo("users", owner) : muted("None")),
    "Levels now": ({ levels }) => (levels.length > 0 ? levelList(levels) : muted("None")),
    Credentials: ({ hasCredentials }) => (hasCredentials ? badge("Issued", "green") : badge("None")),
  });
}

/** @param {Api.Level[]} levels */
function levelList(levels) {
  const shown = levels.slice(0, LEVELS_SHOWN);
  return [
    shown.map(({ level, environment }) => h("div", {}, levelBadge(level), muted(" in ", environment))),
    levels.length > shown.length && muted(`and ${levels.length - shown.length} more`),
  ];
}
