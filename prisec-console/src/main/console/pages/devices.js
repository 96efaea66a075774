import { enrolDevice } from "../dialogs/enrol.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, profileName } from "../lib/format.js";
import { patch } from "../lib/patch.js";
import { remember } from "../lib/routes.js";
import { badge, levelBadge, linkTo } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { field, input, liveForm } from "../ui/forms.js";
import { emptyState, muted, pageHeader, panel } from "../ui/layout.js";
import { environmentChoice } from "../ui/pickers.js";
import { paged, table } from "../ui/table.js";

const LEVELS_SHOWN = 3;

/** @param {import("../lib/routes.js").Visit} visit */
export async function devicesPage({ query }) {
  let { search, environment } = query;
  const environments = await environmentChoice(environment, "Any");
  const found = h("p", { class: "muted found", role: "status" });
  const list = paged(25, fetchPage, devicesTable, () =>
    search || environment
      ? emptyState("No device matches", "Each word must be part of a device’s id, owner or profile.")
      : emptyState("No devices yet", [
          "Enrol one here, or thousands at once with ",
          h("code", {}, "prisec apply"),
          ".",
        ]),
  );

  /** @param {import("../lib/routes.js").Query} paging */
  async function fetchPage(paging) {
    const asked = { search, environment };
    /** @type {Api.Standings} */
    const page = await get("standings", { ...asked, ...paging });
    if (asked.search === search && asked.environment === environment) {
      patch(found, count(page.total, "device"));
    }
    return page;
  }

  /** @param {import("../ui/forms.js").Values} values */
  function filter(values) {
    ({ search, environment } = values);
    remember("devices", values);
    patch(found);
    list.restart();
  }

  const enrol = button("Enrol a device", () => enrolDevice(), { needs: "enrol", look: "primary" });
  const filters = liveForm(
    { class: "filters", role: "search" },
    filter,
    field(
      "Search",
      input("search", { type: "search", value: search, maxlength: 200, placeholder: "Id, owner or profile" }),
    ),
    field("Environment", environments),
    found,
  );
  return [
    pageHeader({ title: "Devices", lead: "Everything that can be given a key.", actions: enrol }),
    panel(filters, list),
  ];
}

/** @param {Api.Standings} page */
function devicesTable({ items }) {
  return table(items, {
    Device: ({ id }) => linkTo("devices", id),
    Profile: ({ profile }) => profileName(profile),
    Owner: ({ owner }) => owner ?? muted("None"),
    Levels: ({ levels }) => (levels.length > 0 ? levelList(levels) : muted("None")),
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
