import { get } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { remember } from "../../lib/routes.js";
import { emptyState, pageHeader, panel } from "../../ui/layout.js";
import { retainedCard } from "./retained.js";
import { sessionsCard } from "./sessions.js";

/** @param {import("../../lib/routes.js").Visit} visit */
export async function brokerPage({ query, left }) {
  if (await isOutside()) {
    const advice = [
      "It was started with ",
      h("code", {}, "--broker"),
      ". List and clear retained topics and sessions with that broker’s own tools.",
    ];
    return [pageHeader({ title: "Broker" }), panel(emptyState("This gateway uses an outside broker", advice))];
  }

  /** @param {import("../../lib/routes.js").Query} filters of one of the lists */
  const filtered = (filters) => remember("broker", Object.assign(query, filters));
  return [
    pageHeader({
      title: "Broker",
      lead: "What the embedded broker keeps for devices. Payloads are never shown.",
    }),
    retainedCard(query, filtered, left),
    sessionsCard(query, filtered),
  ];
}

function isOutside() {
  return get("broker/retained", { limit: 1 }).then(
    () => false,
    (error) => error.code === "OUTSIDE_BROKER" || Promise.reject(error),
  );
}
