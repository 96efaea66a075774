import { change, get, hasCode, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { LEVELS, nextLevel, words } from "../lib/format.js";
import { afterTyping } from "../lib/timing.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { field, inWords, input, select, sideBySide } from "../ui/forms.js";
import { muted } from "../ui/layout.js";
import { region } from "../ui/live.js";
import { environmentChoice } from "../ui/pickers.js";
import { consequencesOf } from "./consequences.js";

/** @typedef {{ kind: "user" | "device", id: string, environment: string }} Subject */

/** @type {import("../ui/forms.js").Option[]} */
const STAYS = [
  ["", "Until it is removed"],
  ["900", "15 minutes"],
  ["3600", "1 hour"],
  ["28800", "8 hours"],
  ["86400", "1 day"],
  ["604800", "1 week"],
];

/** @type {import("../ui/forms.js").Option} The default for a stay with an end, lest a change make it last for ever. */
const AS_BEFORE = ["unchanged", "Until its present end"];

/**
 * Asks for whatever is not given, and shows the consequences as the form is filled in.
 * @param {Partial<Subject> & { kind: Subject["kind"], level?: string, timed?: Subject }} given
 *   `timed` is whose timed level counts now, which for a device may be its owner
 */
export async function setLevel({ kind, id, environment, level = "GUEST", timed }) {
  const idControl = input(kind, { value: id, required: true });
  const placeControl = environment ? input("environment", { value: environment }) : await environmentChoice();
  const levelControl = select("level", inWords(["BLOCKED", ...LEVELS]), level);
  const stayControl = select("ttlSeconds", timed ? [AS_BEFORE, ...STAYS] : STAYS);
  const ttlSeconds = async () =>
    timed && stayControl.value === AS_BEFORE[0] ? secondsLeftOf(timed) : Number(stayControl.value) || undefined;
  const subject = () => ({ kind, id: idControl.value.trim(), environment: placeControl.value.trim() });
  const effect = region(async () =>
    subject().id && subject().environment
      ? consequencesOf({ ...action("SET_LEVEL", subject(), levelControl.value), ttlSeconds: await ttlSeconds() })
      : muted("What this changes will appear here."),
  );

  async function submit() {
    await putLevel(subject(), levelControl.value, await ttlSeconds());
  }

  const title = `Set ${id ? `the level of ${id}` : `a ${kind}’s level`}${environment ? ` in ${environment}` : ""}`;
  openDialog(
    { title, confirm: "Set level", submit },
    !id && field(words(kind), idControl),
    !environment && field("Environment", placeControl),
    sideBySide(field("Level", levelControl), field("For how long", stayControl)),
    muted(
      kind === "device" && "This becomes the device’s own level. It stays when its owner leaves or is blocked. ",
      "A level with an end lies over the standing one, which counts again afterwards. If it is the same level, the standing one gets that end, unless it is Blocked.",
    ),
    h("div", { "aria-live": "polite" }, effect),
  ).addEventListener("input", afterTyping(effect.reload));
}

/** @param {Subject} subject */
export async function block(subject) {
  const submit = () => putLevel(subject, "BLOCKED");
  openDialog(
    { title: `Block ${subject.id} in ${subject.environment}?`, confirm: "Block", danger: true, submit },
    h(
      "p",
      {},
      "It stays blocked there, whatever its owner’s level, until you change that. Its credentials stay valid elsewhere.",
    ),
    await consequencesOf(action("SET_LEVEL", subject, "BLOCKED")),
  );
}

/** @param {Subject} subject */
export async function removeLevel(subject) {
  async function submit() {
    await change("DELETE", routeOf(subject));
    toast(`The level of ${subject.id} in ${subject.environment} is removed.`);
  }

  const outcome =
    subject.kind === "user"
      ? "Their devices are then blocked there, except those with a level of their own."
      : "It then has its owner’s level there, or is blocked if there is none.";
  openDialog(
    { title: `Remove the level of ${subject.id} in ${subject.environment}?`, confirm: "Remove", danger: true, submit },
    h("p", {}, "Both a timed and a standing level are removed. ", outcome),
    await consequencesOf(action("REMOVE_LEVEL", subject)),
  );
}

/**
 * Asks the gateway, since the level may have ended or been renewed while the dialog was open.
 * @param {Subject} subject
 */
async function secondsLeftOf(subject) {
  /** @type {Partial<Api.Stay>} */
  const { ttlSeconds } = await get(routeOf(subject)).catch((error) =>
    hasCode(error, "NOT_FOUND") ? {} : Promise.reject(error),
  );
  if (!ttlSeconds) {
    throw new Error(`the timed level of ${subject.id} has ended; choose how long the new one is to last`);
  }
  return ttlSeconds;
}

/**
 * @param {Subject} subject
 * @param {string} level
 * @param {number} [ttlSeconds]
 */
async function putLevel(subject, level, ttlSeconds) {
  /** @type {Api.Stay} */
  const { afterwards } = await change("PUT", routeOf(subject), { body: { level, ttlSeconds } });
  const end = afterwards ? `Afterwards: ${nextLevel(afterwards)}.` : "This level has no end.";
  toast(`${subject.id} is now ${words(level)} in ${subject.environment}. ${end}`);
}

/** @param {Subject} subject */
function routeOf({ kind, id, environment }) {
  return path`environments/${environment}/${kind}s/${id}`;
}

/**
 * @param {string} name
 * @param {Subject} subject
 * @param {string} [level]
 */
function action(name, { kind, id, environment }, level) {
  return { action: name, [kind]: id, environment, level };
}
