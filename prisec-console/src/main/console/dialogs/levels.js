import { getAll, path, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { LEVELS, nextLevel, words } from "../lib/format.js";
import { may } from "../lib/session.js";
import { afterTyping } from "../lib/timing.js";
import { openDialog } from "../ui/dialog.js";
import { region, toast } from "../ui/feedback.js";
import { byId, field, inWords, input, select, sideBySide } from "../ui/forms.js";
import { muted } from "../ui/layout.js";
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
 * @param {Partial<Subject> & { kind: Subject["kind"], level?: string, endsAt?: number }} given
 * @param {() => void} [done]
 */
export async function setLevel({ kind, id, environment, level = "GUEST", endsAt }, done) {
  const idControl = input(kind, { value: id, required: true });
  const placeControl = await environmentControl(environment);
  const levelControl = select("level", inWords(["BLOCKED", ...LEVELS]), level);
  const stayControl = select("ttlSeconds", endsAt ? [AS_BEFORE, ...STAYS] : STAYS);
  const ttlSeconds = () =>
    stayControl.value === AS_BEFORE[0]
      ? Math.max(1, Math.round(((endsAt ?? 0) - Date.now()) / 1000))
      : Number(stayControl.value) || undefined;
  const subject = () => ({ kind, id: idControl.value.trim(), environment: placeControl.value.trim() });
  const effect = region(async () =>
    subject().id && subject().environment
      ? consequencesOf({ ...change("SET_LEVEL", subject(), levelControl.value), ttlSeconds: ttlSeconds() })
      : muted("What this changes will appear here."),
  );

  async function submit() {
    await putLevel(subject(), levelControl.value, ttlSeconds());
    done?.();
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

/**
 * @param {Subject} subject
 * @param {() => void} done
 */
export async function block(subject, done) {
  const submit = () => putLevel(subject, "BLOCKED").then(done);
  openDialog(
    { title: `Block ${subject.id} in ${subject.environment}?`, confirm: "Block", danger: true, submit },
    h(
      "p",
      {},
      "It stays blocked there, whatever its owner’s level, until you change that. Its credentials stay valid elsewhere.",
    ),
    await consequencesOf(change("SET_LEVEL", subject, "BLOCKED")),
  );
}

/**
 * @param {Subject} subject
 * @param {() => void} done
 */
export async function removeLevel(subject, done) {
  async function submit() {
    await send("DELETE", routeOf(subject));
    toast(`The level of ${subject.id} in ${subject.environment} is removed.`);
    done();
  }

  const outcome =
    subject.kind === "user"
      ? "Their devices are then blocked there, except those with a level of their own."
      : "It then has its owner’s level there, or is blocked if there is none.";
  openDialog(
    { title: `Remove the level of ${subject.id} in ${subject.environment}?`, confirm: "Remove", danger: true, submit },
    h("p", {}, "Both a timed and a standing level are removed. ", outcome),
    await consequencesOf(change("REMOVE_LEVEL", subject)),
  );
}

/** @param {string | undefined} value */
async function environmentControl(value) {
  const control =
    !value && may("read") ? select("environment", byId(await getAll("environments"))) : input("environment", { value });
  control.required = true;
  return control;
}

/**
 * @param {Subject} subject
 * @param {string} level
 * @param {number} [ttlSeconds]
 */
async function putLevel(subject, level, ttlSeconds) {
  const response = await send("PUT", routeOf(subject), { body: { level, ttlSeconds } });
  /** @type {Api.Stay} */
  const { afterwards } = await response.json();
  const end = afterwards ? `Afterwards: ${nextLevel(afterwards)}.` : "This level has no end.";
  toast(`${subject.id} is now ${words(level)} in ${subject.environment}. ${end}`);
}

/** @param {Subject} subject */
function routeOf({ kind, id, environment }) {
  return path`environments/${environment}/${kind}s/${id}`;
}

/**
 * @param {string} action
 * @param {Subject} subject
 * @param {string} [level]
 */
function change(action, { kind, id, environment }, level) {
  return { action, [kind]: id, environment, level };
}
