import { getAll, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { LEVELS, count, sentence } from "../lib/format.js";
import { go } from "../lib/routes.js";
import { put, remove, replace } from "../lib/versions.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { byId, choice, field, inWords, input, listOf, select, sideBySide } from "../ui/forms.js";
import { bullets, disclosure, notice, stack } from "../ui/layout.js";
import { conflictNotice } from "./conflict.js";

/** @typedef {import("../lib/versions.js").Version<Partial<Api.Channel>>} Version */

/** @type {import("../ui/forms.js").Option[]} */
const KINDS = [
  ["events", "Events: read from joining on"],
  ["state", "State: older values too"],
  ["commands", "Commands: never replayed"],
];

/** @param {string} [environment] */
export function addChannel(environment) {
  return openForm({ environment }, async (id, body) => {
    await put(path`channels/${id}`, body);
    toast(`Channel ${id} is saved.`);
    go(`channels/${id}`);
  });
}

/**
 * @param {Version} version
 * @param {() => void} done
 * @param {import("../lib/versions.js").Conflict<Partial<Api.Channel>>} [conflict] that the last try met
 * @returns {Promise<void>}
 */
export function editChannel(version, done, conflict) {
  /** @type {(id: string, body: Partial<Api.Channel>) => Promise<void>} */
  async function save(id, body) {
    const met = await replace(version, body);
    if (met) {
      return editChannel(met.latest, done, met);
    }
    toast(`Channel ${id} is saved.`);
    done();
  }

  return openForm(
    conflict?.draft ?? version.value,
    (id, body) => (body.proveWriter === version.value.proveWriter ? save(id, body) : reviewProofs(id, body, save)),
    conflict && conflictNotice(conflict),
  );
}

/**
 * Shows what turning proofs on or off would do, as the gateway finds by rehearsing it.
 * @param {string} id
 * @param {Partial<Api.Channel>} body
 * @param {(id: string, body: Partial<Api.Channel>) => Promise<void>} save
 */
async function reviewProofs(id, body, save) {
  /** @type {Api.ChannelPreview} */
  const { warnings, proofs, keysRetired } = await post(path`channels/${id}/preview`, body, { limit: 1 });
  const confirm = body.proveWriter ? "Turn proofs on" : "Turn proofs off";
  const [next] = proofs;
  openDialog(
    { title: `${confirm} for ${id}?`, confirm, danger: warnings.length > 0, submit: () => save(id, body) },
    warnings.length > 0
      ? notice("warning", bullets(warnings.map(sentence)))
      : notice("good", "There is no plain key to revoke, and no device with an old client."),
    keysRetired > 0 && h("p", {}, `${count(keysRetired, "key")} will be retired. Writers take new ones by themselves.`),
    body.proveWriter && next && h("p", {}, h("strong", {}, `The next key of ${next.writer}. `), next.why),
  );
}

/**
 * @param {Partial<Api.Channel>} channel
 * @param {(id: string, body: Partial<Api.Channel>) => Promise<void>} save
 * @param {HTMLElement} [news]
 */
async function openForm(channel, save, news) {
  const environments = await getAll("environments");
  if (environments.length === 0) {
    throw new Error("a channel belongs to an environment; add one on the overview first");
  }

  /** @param {import("../ui/forms.js").Values} values */
  function submit({ id = channel.id ?? "", protectAs, writers, readers, noWriters, noReaders, suites, ...others }) {
    const lists = {
      writers: listFrom(writers, noWriters),
      readers: listFrom(readers, noReaders),
      suites: listOf(suites),
    };
    // What the form does not show, such as the length of a lease, is kept.
    return save(id, { ...channel, ...others, ...lists, protectAs, proveWriter: "proveWriter" in others });
  }

  openDialog(
    { title: channel.id ? `Edit ${channel.id}` : "Add a channel", confirm: "Save", submit },
    news,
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
    choice(
      "Prove each message’s writer",
      { name: "proveWriter", checked: channel.proveWriter ?? true },
      "Without proofs, messages are shorter and old clients work, but any reader can seal in a writer’s name.",
    ),
    disclosure("Restrictions", restrictions(channel)),
    channel.id &&
      notice(
        "warning",
        "Saving a change retires the channel’s active keys. A writer that loses its right has its keys revoked for good, as have all if the kind becomes commands or proofs are turned on.",
      ),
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
  const hint = `Devices or owners, parted by commas.${isEmpty ? "" : " Blank for any."}`;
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
  return listOf(text) ?? (nobody ? [] : undefined);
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
