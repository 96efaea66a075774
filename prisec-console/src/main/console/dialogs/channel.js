import { ask, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { LEVELS } from "../lib/format.js";
import { go } from "../lib/routes.js";
import { changes, create, remove, replace } from "../lib/versions.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { choice, field, inWords, input, listOf, select, sideBySide, textArea } from "../ui/forms.js";
import { bullets, disclosure, notice, stack } from "../ui/layout.js";
import { environmentChoice } from "../ui/pickers.js";
import { preview } from "../ui/preview.js";
import { conflictNotice, shownValue } from "./conflict.js";
import { channelConsequences } from "./consequences.js";

/** @typedef {import("../lib/versions.js").Version<Partial<Api.Channel>>} Version */

const RIGHTS_SHOWN = 8;

/** @type {import("../ui/forms.js").Option[]} */
const KINDS = [
  ["events", "Events: read from joining on"],
  ["state", "State: older values too"],
  ["commands", "Commands: never replayed"],
];

/** @type {Record<string, [label: string, whenBlank?: string]>} */
const FIELDS = {
  topic: ["Topic"],
  except: ["Exceptions", "none"],
  environment: ["Environment"],
  kind: ["Kind"],
  write: ["Least level to write"],
  read: ["Least level to read"],
  proveWriter: ["Prove each message’s writer"],
  writers: ["Only these writers", "any"],
  readers: ["Only these readers", "any"],
  suites: ["Only these suites", "any"],
  protectAs: ["Protect as"],
};

/** @param {string} [environment] */
export function addChannel(environment) {
  return openForm({ environment }, async (id, body) => {
    await create(path`channels/${id}`, body);
    toast(`Channel ${id} is saved.`);
    go(`channels/${id}`);
  });
}

/**
 * @param {Version} version
 * @param {import("../lib/versions.js").Conflict<Partial<Api.Channel>>} [conflict] that the last try met
 * @returns {Promise<void>}
 */
export function editChannel(version, conflict) {
  const channel = conflict?.draft ?? version.value;
  return openForm(channel, (id, edited) => review(id, version, edited), conflict && conflictNotice(conflict));
}

/**
 * Shows what an edit would do, as the gateway finds by rehearsing it.
 * @param {string} id
 * @param {Version} version
 * @param {Partial<Api.Channel>} edited
 */
async function review(id, version, edited) {
  const edits = changes(version.value, edited);
  if (edits.length === 0) {
    throw new Error("nothing has changed yet");
  }

  async function submit() {
    const conflict = await replace(version, edited);
    if (conflict) {
      return editChannel(conflict.latest, conflict);
    }
    toast(`Channel ${id} is saved.`);
  }

  let danger = false;
  const effect = await preview(async () => {
    /** @type {Api.ChannelPreview} */
    const found = await ask(path`channels/${id}/preview`, edited, { limit: RIGHTS_SHOWN });
    danger = found.warnings.length + found.keysRevoked + found.rights.rightsLost > 0;
    return channelConsequences(found, edited.proveWriter);
  });
  return openDialog(
    { title: `Change ${id}?`, confirm: "Save", cancel: "Back", danger, submit },
    bullets(edits.map(([name, value]) => editInWords(name, Object(version.value)[name], value))),
    effect,
  );
}

/**
 * @param {string} name
 * @param {unknown} before
 * @param {unknown} after
 */
function editInWords(name, before, after) {
  const [label, whenBlank] = FIELDS[name] ?? [name];
  return `${label}: ${shownValue(after ?? whenBlank, name)}, not ${shownValue(before ?? whenBlank, name)}.`;
}

/**
 * @param {Partial<Api.Channel>} channel
 * @param {(id: string, body: Partial<Api.Channel>) => Promise<unknown>} save
 * @param {HTMLElement} [news]
 */
async function openForm(channel, save, news) {
  const environments = await environmentChoice(channel.environment);
  if (environments instanceof HTMLSelectElement && environments.length === 0) {
    throw new Error("a channel belongs to an environment; add one on the overview first");
  }

  /** @param {import("../ui/forms.js").Values} values */
  function submit({
    id = channel.id ?? "",
    protectAs,
    except,
    writers,
    readers,
    noWriters,
    noReaders,
    suites,
    ...others
  }) {
    const lists = {
      except: exceptionsFrom(except, channel.except),
      writers: listFrom(writers, noWriters),
      readers: listFrom(readers, noReaders),
      suites: listOf(suites),
    };
    // What the form does not show, such as the length of a lease, is kept.
    return save(id, { ...channel, ...others, ...lists, id, protectAs, proveWriter: "proveWriter" in others });
  }

  openDialog(
    { title: channel.id ? `Edit ${channel.id}` : "Add a channel", confirm: channel.id ? "Review" : "Save", submit },
    news,
    !channel.id && field("Id", input("id", { required: true, maxlength: 64 })),
    field(
      "Topic",
      input("topic", { required: true, value: channel.topic, placeholder: "home/{writer}/temperature" }),
      "An MQTT filter. A segment {writer} or {reader} must be that device’s id, and {path} stands for one or more segments.",
    ),
    field(
      "Exceptions",
      textArea("except", channel.except ?? [], { rows: 2 }),
      "Filters for topics that are left out of the channel, one on each line.",
    ),
    sideBySide(
      field("Environment", environments),
      field("Kind", select("kind", KINDS, channel.kind)),
      field("Least level to write", select("write", inWords(LEVELS), channel.write ?? "BASIC")),
      field("Least level to read", select("read", inWords(LEVELS), channel.read ?? "BASIC")),
    ),
    choice(
      "Prove each message’s writer",
      { name: "proveWriter", checked: channel.proveWriter ?? true },
      "Without proofs, messages are shorter and old clients work, but any reader can seal in a writer’s name.",
    ),
    disclosure("Restrictions", restrictions(channel)),
  );
}

/** @param {Partial<Api.Channel>} channel */
function restrictions({ writers, readers, suites, protectAs }) {
  return stack(
    listField("writers", "noWriters", writers),
    listField("readers", "noReaders", readers),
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
 * A list of nobody looks blank too, and must not turn into one of anybody unasked.
 * @param {"writers" | "readers"} name
 * @param {string} nobody the name of the box that keeps an empty list
 * @param {string[] | undefined} ids
 */
function listField(name, nobody, ids) {
  const isEmpty = ids?.length === 0;
  const hint = `Devices, owners or groups such as group:staff, parted by commas.${isEmpty ? "" : " Blank for any."}`;
  return [
    field(`Only these ${name}`, input(name, { value: ids?.join(", ") }), hint),
    isEmpty && choice(`Admit no ${name} while the list is blank`, { name: nobody, checked: true }),
  ];
}

/**
 * @param {string | undefined} text
 * @param {string | undefined} nobody
 */
function listFrom(text, nobody) {
  // A space would part a group's id from its prefix.
  return listOf(text?.replace(/\bgroup:\s*/gi, "group:")) ?? (nobody ? [] : undefined);
}

/**
 * A filter may contain commas and spaces, even at its ends, so a line that has not changed is kept exactly.
 * @param {string | undefined} text
 * @param {string[]} before
 */
function exceptionsFrom(text, before = []) {
  if (text === before.join("\n").trim()) {
    return before;
  }
  return text
    ?.split(/[\r\n]+/)
    .filter((line) => line.trim())
    .map(
      (line) =>
        before.find((filter) => filter === line) ?? before.find((filter) => filter.trim() === line) ?? line.trim(),
    );
}

/** @param {Version} version */
export function deleteChannel(version) {
  const { id, topic } = version.value;

  async function submit() {
    await remove(version);
    toast(`Channel ${id} is deleted.`);
    go("channels");
  }

  openDialog(
    { title: `Delete ${id}?`, confirm: "Delete", danger: true, submit },
    h(
      "p",
      {},
      "Nothing can then be sealed on ",
      h("code", {}, topic),
      ". On the embedded broker, its retained values go too.",
    ),
    notice(
      "warning",
      "All of its keys are revoked for good. Readers then refuse its messages, queued and retained ones too.",
    ),
  );
}
