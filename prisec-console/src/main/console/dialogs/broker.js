import { pagesOf, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, size, whole } from "../lib/format.js";
import { ageOf, verbatim } from "../ui/badges.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { bullets, facts, notice } from "../ui/layout.js";

/** @typedef {{ filter?: string, writer?: string }} Search */

const TOPICS_NAMED = 5;

/**
 * @param {Api.Retained} value
 * @param {() => unknown} done
 */
export function clearTopic({ topic, writer, bytes, storedAt }, done) {
  openDialog(
    {
      title: "Clear this retained topic?",
      confirm: "Clear",
      danger: true,
      submit: () => clear({ filter: topic }, done),
    },
    h("p", {}, verbatim(topic)),
    facts({ Writer: writer ?? "Unknown", Size: size(bytes), Age: ageOf(storedAt) }),
    clearingNotice(),
  );
}

/**
 * @param {Search} search
 * @param {() => unknown} done
 * @param {AbortSignal} left
 */
export async function clearMatching({ filter, writer }, done, left) {
  const search = { filter: filter || "#", writer };
  const { topics, bytes, first } = await tally(search, left);
  if (left.aborted) {
    return;
  }
  if (topics === 0) {
    toast("Nothing is left to clear.");
    done();
    return;
  }
  const title = `Clear ${count(topics, "retained topic")}?`;
  openDialog(
    { title, confirm: "Clear", danger: true, submit: () => clear(search, done) },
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

/**
 * @param {Search} query
 * @param {() => unknown} done
 */
async function clear(query, done) {
  const { cleared } = await (await send("DELETE", "broker/retained", { query })).json();
  toast(cleared > 0 ? `Cleared ${count(cleared, "retained topic")}.` : "Nothing was left to clear.");
  done();
}

/**
 * @param {Api.Session} session
 * @param {() => unknown} done
 */
export function endSession({ device, clientId, connected, filters, queuedMessages, queuedBytes }, done) {
  async function submit() {
    await send("DELETE", "broker/sessions", { query: { device, clientId } });
    toast(`The session of ${device} has ended.`);
    done();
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
