import { endSession } from "../../dialogs/broker.js";
import { get } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { count, size } from "../../lib/format.js";
import { may } from "../../lib/session.js";
import { badge, linkTo, timeOf, verbatim } from "../../ui/badges.js";
import { button } from "../../ui/buttons.js";
import { field, input, liveForm } from "../../ui/forms.js";
import { card, disclosure, emptyState, muted, row } from "../../ui/layout.js";
import { paged, table } from "../../ui/table.js";

const FILTERS_SHOWN = 4;

/**
 * @param {{ device?: string }} search
 * @param {(search: { device?: string }) => void} filtered
 */
export function sessionsCard({ device }, filtered) {
  const list = paged(
    10,
    (paging) => get("broker/sessions", { device, ...paging }),
    (/** @type {Api.Page<Api.Session>} */ { items }) => sessionsTable(items),
    () =>
      device
        ? emptyState("No session matches", "A device’s id must be given whole.")
        : emptyState("No stored sessions", "A session that ends with its connection is not listed."),
  );
  const filters = liveForm(
    { class: "filters", role: "search", "aria-label": "Stored sessions" },
    (values) => {
      ({ device } = values);
      filtered({ device });
      list.restart();
    },
    field("Device", input("device", { value: device, placeholder: "Whole id" })),
  );
  const note = "Subscriptions that outlive their connection, and the messages that wait for them.";
  return card({ title: "Stored sessions", note }, filters, list);
}

/** @param {Api.Session[]} sessions */
function sessionsTable(sessions) {
  const end = (/** @type {Api.Session} */ session) => {
    const label = `End ${session.clientId} of ${session.device}`;
    return row(button("End", () => endSession(session), { look: "small danger", label }));
  };
  const rows = sessions.map((session) => ({ ...session, id: `${session.device} ${session.clientId}` }));
  return table(rows, {
    Device: ({ device }) => linkTo("devices", device),
    "Client id": ({ clientId }) => verbatim(clientId),
    State: ({ awaySince }) =>
      awaySince ? [badge("Away"), h("small", {}, "since ", timeOf(awaySince))] : badge("Connected", "green"),
    Filters: ({ filters }) => filterList(filters),
    Queued: ({ queuedMessages, queuedBytes }) =>
      queuedMessages > 0 ? [count(queuedMessages, "message"), h("small", {}, size(queuedBytes))] : muted("None"),
    ...(may("admin") && { Actions: end }),
  });
}

/** @param {string[]} filters */
function filterList(filters) {
  const lines = filters.map((filter) => h("div", {}, verbatim(filter)));
  if (lines.length > FILTERS_SHOWN) {
    return disclosure(count(lines.length, "filter"), lines);
  }
  return lines.length > 0 ? lines : muted("None");
}
