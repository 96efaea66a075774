import { get, hasCode, pagesOf, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { go } from "../lib/routes.js";
import { afterTyping } from "../lib/timing.js";
import { create, remove, replace } from "../lib/versions.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { field, input, listOf, textArea } from "../ui/forms.js";
import { bullets, muted, notice } from "../ui/layout.js";
import { region } from "../ui/live.js";
import { preview } from "../ui/preview.js";
import { conflictNotice, listChanges, mergedList, someOf, without } from "./conflict.js";
import { consequencesOf } from "./consequences.js";

/** @typedef {import("../lib/versions.js").Version<Api.Group>} Version */

/** For more users than these, it takes fewer requests to read every device. */
const MOST_ASKED_SINGLY = 20;

export function addGroup() {
  /** @param {import("../ui/forms.js").Values} values */
  async function submit({ id = "", users }) {
    await create(path`groups/${id}`, { id, users: listOf(users) ?? [] });
    toast(`Group ${id} is saved.`);
    go(`groups/${id}`);
  }

  const members = membersField([]);
  const warning = region(() => ownersWarning([...new Set(listOf(members.control.value))]));
  members.addEventListener("input", afterTyping(warning.reload));
  openDialog(
    { title: "Add a group", confirm: "Save", submit },
    field("Id", input("id", { required: true, maxlength: 64 }), "Such as staff or night-shift."),
    members,
    h("div", { role: "status" }, warning),
    muted("No rights and no keys will change until you give the group a level, or list it on a channel."),
  );
}

/**
 * @param {Version} version
 * @param {string[]} users what the form starts with
 * @param {HTMLElement} [news]
 */
export function editMembers(version, users = version.value.users, news) {
  /** @param {import("../ui/forms.js").Values} values */
  const submit = (values) => review(version, [...new Set(listOf(values.users))]);
  openDialog(
    { title: `Edit the members of ${version.value.id}`, confirm: "Review", submit },
    news,
    membersField(users),
  );
}

/**
 * @param {Version} version
 * @param {string[]} users
 */
async function review(version, users) {
  const { id, users: before } = version.value;
  const edited = { ...version.value, users };
  const edits = listChanges(before, users);
  if (edits.length === 0) {
    throw new Error("nothing has changed yet");
  }

  async function submit() {
    const conflict = await replace(version, edited);
    if (conflict) {
      const theirs = conflict.latest.value.users;
      const lines = listChanges(before, theirs).map(([verb, names]) => `They ${verb} ${names}.`);
      return editMembers(conflict.latest, mergedList(before, users, theirs), conflictNotice(conflict, lines));
    }
    toast(`Group ${id} is saved.`);
  }

  return openDialog(
    { title: `Change ${id}?`, confirm: "Save", cancel: "Back", submit },
    bullets(edits.map(([verb, names]) => `To be ${verb}: ${names}.`)),
    await preview(async () => {
      const consequences = await consequencesOf({ action: "CHANGE_GROUP", group: id, to: edited });
      return [await ownersWarning(without(users, before)), consequences];
    }),
  );
}

/** @param {Version} version */
export async function deleteGroup(version) {
  const { id } = version.value;

  async function submit() {
    await remove(version);
    toast(`Group ${id} is deleted.`);
    go("groups");
  }

  openDialog(
    { title: `Delete ${id}?`, confirm: "Delete", danger: true, submit },
    h(
      "p",
      {},
      "Its levels are removed, and it is taken off every channel’s lists. A list that becomes empty admits nobody. ",
      "Where the group is blocked, its members may gain access.",
    ),
    await preview(() => consequencesOf({ action: "DELETE_GROUP", group: id })),
  );
}

/** @param {string[]} users */
function membersField(users) {
  const hint = "Users’ ids, one on each line or parted by commas. A user need not own a device yet.";
  const control = textArea("users", users, { rows: 8 });
  return Object.assign(field("Members", control, hint), { control });
}

/**
 * Users are not registered, so owning nothing is the only sign of a mistyped id.
 * @param {string[]} users
 */
async function ownersWarning(users) {
  const strangers = without(users, await ownersAmong(users));
  return (
    strangers.length > 0 &&
    notice(
      "warning",
      h("strong", {}, `No device is owned by ${someOf(strangers)}. `),
      "A member is a user’s id, not a device’s. Capital letters matter, and a space parts two ids.",
    )
  );
}

/** @param {string[]} users */
async function ownersAmong(users) {
  /** @type {Api.Device[]} */
  const devices = [];
  if (users.length > MOST_ASKED_SINGLY) {
    for await (const items of pagesOf("devices")) {
      devices.push(...items);
    }
  } else {
    // What is no id owns nothing, and saving says what is wrong with it.
    const none = (/** @type {unknown} */ error) =>
      hasCode(error, "INVALID_INPUT") ? { items: [] } : Promise.reject(error);
    const pages = await Promise.all(users.map((owner) => get("devices", { owner, limit: 1 }).catch(none)));
    devices.push(...pages.flatMap(({ items }) => items));
  }
  return devices.flatMap(({ owner }) => owner ?? []);
}
