import { get, getCsv } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { downloadCsv } from "../lib/download.js";
import { remember } from "../lib/routes.js";
import { actorOf, linkTo, timeOf } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { EVENT_TYPES, eventSign, eventTitle } from "../ui/events.js";
import { completeValuesOf, dateInput, field, input, liveForm, select } from "../ui/forms.js";
import { emptyState, pageHeader, panel } from "../ui/layout.js";
import { pauseControl } from "../ui/live.js";
import { paged, table } from "../ui/table.js";
import { verification } from "./verification.js";

/** @param {import("../lib/routes.js").Visit} visit */
export function auditPage({ query }) {
  /** @type {import("../ui/forms.js").Option[]} */
  const types = Object.entries(EVENT_TYPES).map(([type, { name }]) => [type, name]);
  const filters = liveForm(
    { class: "filters", role: "search" },
    (values) => {
      remember("audit", values);
      list.restart();
    },
    field("Type", select("type", [["", "Any"], ...types], query.type)),
    field("Device", input("device", { value: query.device, placeholder: "Whole id" })),
    field("Channel", input("channel", { value: query.channel, placeholder: "Whole id" })),
    field("By", input("actor", { value: query.actor, placeholder: "token NAME" })),
    field("From", dateInput("from", query.from)),
    field("To", dateInput("to", query.to)),
  );

  function search() {
    const { from, to, ...others } = completeValuesOf(filters);
    return { ...others, since: from && midnight(from, 0), until: to && midnight(to, 1) };
  }

  async function exportCsv() {
    downloadCsv("prisec-audit.csv", await getCsv("events", search()));
  }

  const { controls, paused } = pauseControl();
  const list = paged(
    25,
    (paging) => get("events", { ...search(), ...paging }),
    eventsTable,
    () =>
      emptyState("No events match", "Ids must be given whole. Old events are dropped as the trail reaches its limits."),
    { paused },
  );
  const { control, verdict } = verification();
  const actions = [...controls, control, button("Export as CSV", exportCsv, { look: "primary" })];
  return [
    pageHeader({
      title: "Audit",
      lead: "Who did what and when, newest first. It never holds a key or a payload.",
      actions,
    }),
    verdict,
    panel(filters, list),
  ];
}

/**
 * In the browser's zone, as the times in the table are.
 * @param {string} day
 * @param {number} daysLater
 */
function midnight(day, daysLater) {
  const time = new Date(`${day}T00:00`);
  time.setDate(time.getDate() + daysLater);
  return time.toISOString();
}

/** @param {Api.Page<Api.Event>} page */
function eventsTable({ items }) {
  return table(items, {
    Event: (event) => h("span", { class: "event" }, eventSign(event), eventTitle(event)),
    Time: ({ time }) => timeOf(time),
    Device: ({ device }) => device && linkTo("devices", device),
    Channel: ({ channel }) => channel && linkTo("channels", channel),
    By: ({ actor }) => actorOf(actor),
    Detail: ({ detail, keyId, suite }) => [
      detail,
      // A device may ask for any 64 bits, and a number that JavaScript has rounded would mislead.
      Number.isSafeInteger(keyId) && h("small", {}, `Key ${keyId}`, suite && ` · ${suite}`),
    ],
  });
}
