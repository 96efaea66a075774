import { change, pagesOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, size, whole } from "../lib/format.js";
import { ageOf, verbatim } from "../ui/badges.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { bullets, facts, notice } from "../ui/layout.js";

/** @typedef {{ filter?: string, writer?: string }} Search */

const TOPICS_NAMED = 5;

/** @param {Api.Retained} value */
export function clearTopic({ topic, writer, bytes, storedAt }) {
  openDialog(
    {
      title: "Clear this retained topic?",
      confirm: "Clear",
      danger: true,
      submit: () => clear({ filter: topic }),
    },
    h("p", {}, verbatim(topic)),
    facts({ Writer: writer ?? "Unknown", Size: size(bytes), Age: ageOf(storedAt) }),
    clearingNotice(),
  );
}

/**
 * @param {Search} search
 * @param {AbortSignal} left
 */
export async function clearMatching({ filter, writer }, left) {
  const search = { filter: filter || "#", writer };
  const { topics, bytes, first } = await tally(search, left);
  if (left.aborted) {
    return;
  }
  if (topics === 0) {
    toast("Nothing is left to clear.");
    return;
  }
  const title = `Clear ${count(topics, "retained topic")}?`;
  openDialog(
    { title, confirm: "Clear", danger: true, submit: () => clear(search) },
    facts({ "Topic filter": verbatim(search.filter), Writer: writer ?? "Any", Size: size(bytes) }),
    bullets([...first.map(verbatim), ...(topics > first.length ? [`and ${whole(topics - first.length)} more`] : [])]),
    h("p", {}, "Whatever matches when you confirm is cleared, even if it was retained after this count."),
    clearingNotice(),
  );
}

/**
 * The gateway gives no total, so this reads every page.
 * @param {Search} search
 * @param {AbortSignal} left
 */
async function tally(search, left) {
  const found = { topics: 0, bytes: 0, first: /** @type {string[]} */ ([]) };
  for await (const values of pagesOf("broker/retained", search)) {
    for (const { topic, bytes } of values) {
      found.bytes += bytes;
      if (++found.topics <= TOPICS_NAMED) {
        found.first.push(topic);
      }
    }
    if (left.aborted) {
      break;
    }
  }
  return found;
}

function clearingNotice() {
  return notice(
    "warning",
    "Subscribers get an empty message, and new ones get nothing until a device retains a value again. This cannot be undone.",
  );
}

/** @param {Search} query */
async function clear(query) {
  const { cleared } = await change("DELETE", "broker/retained", { query });
  toast(cleared > 0 ? `Cleared ${count(cleared, "retained topic")}.` : "Nothing was left to clear.");
}

/** @param {Api.Session} session */
export function endSession({ device, clientId, connected, filters, queuedMessages, queuedBytes }) {
  async function submit() {
    await change("DELETE", "broker/sessions", { query: { device, clientId } });
    toast(`The session of ${device} has ended.`);
  }

  openDialog(
    { title: `End this session of ${device}?`, confirm: "End session", danger: true, submit },
    facts({
      "Client id": verbatim(clientId),
      Subscriptions: whole(filters.length),
      Queued: `${count(queuedMessages, "message")}, ${size(queuedBytes)}`,
    }),
    notice("warning", "Its subscriptions and every message that waits in it are dropped. This cannot be undone."),
    h(
      "p",
      {},
      connected && "Its client is disconnected. ",
      "The device keeps its credentials, and can start a new session at any time.",
    ),
  );
}
