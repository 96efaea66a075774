import { clearMatching, clearTopic } from "../../dialogs/broker.js";
import { get } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { size } from "../../lib/format.js";
import { may } from "../../lib/session.js";
import { ageOf, linkTo, timeOf, verbatim } from "../../ui/badges.js";
import { button } from "../../ui/buttons.js";
import { field, input, liveForm } from "../../ui/forms.js";
import { card, emptyState, muted, row, stack } from "../../ui/layout.js";
import { paged, table } from "../../ui/table.js";

/** @typedef {import("../../dialogs/broker.js").Search} Search */

/**
 * @param {Search} search
 * @param {(search: Search) => void} filtered
 * @param {AbortSignal} left
 */
export function retainedCard({ filter, writer }, filtered, left) {
  /** @type {Search} */
  let search = { filter, writer };
  const topics = input("filter", { type: "search", value: filter, placeholder: "home/+/temperature or home/#" });
  const filters = liveForm(
    { class: "filters", role: "search", "aria-label": "Retained topics" },
    (values) => {
      // Not trimmed, since a topic may begin or end with a space.
      search = { filter: topics.value, writer: values.writer };
      filtered(search);
      list.restart();
    },
    field("Topic filter", topics),
    field("Writer", input("writer", { value: writer, placeholder: "Whole id" })),
  );

  /** @param {import("../../lib/routes.js").Query} paging */
  async function fetchPage(paging) {
    const asked = search;
    return { ...(await get("broker/retained", { ...asked, ...paging })), asked };
  }

  /** @param {Api.Page<Api.Retained> & { asked: Search }} page whose button clears by its own search, not a newer one */
  function show({ items, asked }) {
    const text = asked.filter || asked.writer ? "Clear matching topics" : "Clear all topics";
    const clear = button(text, () => clearMatching(asked, left), { look: "small danger" });
    return stack(may("admin") && row(clear), retainedTable(items));
  }

  const list = paged(10, fetchPage, show, () =>
    search.filter || search.writer
      ? emptyState("No retained topic matches", "A filter matches whole segments: + is any one, and a last # the rest.")
      : emptyState("No retained topics", "A topic is listed once a device has retained a message on it."),
  );
  const note = "The last value of each topic, which a new subscriber gets first.";
  return card({ title: "Retained topics", note }, filters, list);
}

/** @param {Api.Retained[]} values */
function retainedTable(values) {
  const clear = (/** @type {Api.Retained} */ value) =>
    row(button("Clear", () => clearTopic(value), { look: "small danger", label: `Clear ${value.topic}` }));
  return table(values, {
    Topic: ({ topic }) => verbatim(topic),
    Writer: ({ writer }) => (writer ? linkTo("devices", writer) : muted("Unknown")),
    Size: ({ bytes }) => size(bytes),
    Age: ({ storedAt, expiresAt }) => [ageOf(storedAt), expiresAt && h("small", {}, "Expires ", timeOf(expiresAt))],
    ...(may("admin") && { Actions: clear }),
  });
}
