import { ONLY_NEW, getAll, path, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { LEVELS } from "../lib/format.js";
import { go } from "../lib/routes.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { byId, field, inWords, input, listOf, select, sideBySide } from "../ui/forms.js";
import { disclosure, notice, stack } from "../ui/layout.js";

/** @type {import("../ui/forms.js").Option[]} */
const KINDS = [
  ["events", "Events: read from joining on"],
  ["state", "State: older values too"],
  ["commands", "Commands: never replayed"],
];

/**
 * @param {Partial<Api.Channel>} channel without an id, it adds one
 * @param {() => void} [done]
 */
export async function editChannel(channel, done) {
  const environments = await getAll("environments");
  if (environments.length === 0) {
    throw new Error("a channel belongs to an environment; add one on the overview first");
  }

  /** @param {import("../ui/forms.js").Values} values */
  async function submit({ id = channel.id ?? "", protectAs, writers, readers, suites, ...others }) {
    const lists = {
      writers: listFrom(writers, channel.writers),
      readers: listFrom(readers, channel.readers),
      suites: listOf(suites),
    };
    // What the form does not show, such as the length of a lease, is kept.
    const body = { ...channel, ...others, ...lists, protectAs };
    await send("PUT", path`channels/${id}`, { body, headers: channel.id ? {} : ONLY_NEW });
    toast(`Channel ${id} is saved.`);
    return done ? done() : go(`channels/${id}`);
  }

  openDialog(
    { title: channel.id ? `Edit ${channel.id}` : "Add a channel", confirm: "Save", submit },
    !channel.id && field("Id", input("id", { required: true, maxlength: 64 })),
    field(
      "Topic",
      input("topic", { required: true, value: channel.topic, placeholder: "home/{writer}/temperature" }),
      "An MQTT filter. A segment {writer} or {reader} must be that device’s id.",
    ),
    sideBySide(
      field("Environment", select("environment", byId(environments), channel.environment)),
      field("Kind", select("kind", KINDS, channel.kind)),
      field("Least level to write", select("write", inWords(LEVELS), channel.write ?? "BASIC")),
      field("Least level to read", select("read", inWords(LEVELS), channel.read ?? "BASIC")),
    ),
    disclosure("Restrictions", restrictions(channel)),
    channel.id &&
      notice(
        "warning",
        "Saving a change retires the channel’s active keys. A writer that loses its right has its keys revoked for good, as have all if the kind becomes commands.",
      ),
  );
}

/** @param {Partial<Api.Channel>} channel */
function restrictions({ writers, readers, suites, protectAs }) {
  const hint = (/** @type {string[] | undefined} */ ids) =>
    ids?.length === 0
      ? "Nobody is listed, so nobody may. Blank keeps it so."
      : "Devices or owners, parted by commas. Blank for any.";
  return stack(
    field("Only these writers", input("writers", { value: writers?.join(", ") }), hint(writers)),
    field("Only these readers", input("readers", { value: readers?.join(", ") }), hint(readers)),
    field("Only these suites", input("suites", { value: suites?.join(", ") })),
    field(
      "Protect as",
      select(
        "protectAs",
        [["", "The higher of the writer’s level and the level to read"], ...inWords(LEVELS)],
        protectAs,
      ),
    ),
  );
}

/**
 * A list of nobody looks blank too, and must not turn into one of anybody.
 * @param {string | undefined} text
 * @param {string[] | undefined} before
 */
function listFrom(text, before) {
  return listOf(text) ?? (before?.length === 0 ? before : undefined);
}

/** @param {Api.Channel} channel */
export function deleteChannel({ id, topic }) {
  async function submit() {
    await send("DELETE", path`channels/${id}`);
    toast(`Channel ${id} is deleted.`);
    go("channels");
  }

  openDialog(
    { title: `Delete ${id}?`, confirm: "Delete", danger: true, submit },
    h("p", {}, "Nothing can then be sealed on ", h("code", {}, topic), "."),
    notice(
      "warning",
      "All of its keys are revoked for good. Readers then refuse its messages, queued and retained ones too.",
    ),
  );
}
