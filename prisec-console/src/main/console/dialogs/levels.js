import { change, get, hasCode, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { LEVELS, nextLevel, words } from "../lib/format.js";
import { hoursInWords, isWithinHours, opensWithin } from "../lib/hours.js";
import { possibleLevels } from "../lib/levels.js";
import { may } from "../lib/session.js";
import { afterTyping } from "../lib/timing.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { field, inWords, input, select, sideBySide } from "../ui/forms.js";
import { hoursEditor } from "../ui/hours-editor.js";
import { muted, notice } from "../ui/layout.js";
import { region } from "../ui/live.js";
import { environmentChoice, groupChoice } from "../ui/pickers.js";
import { formPreview, preview } from "../ui/preview.js";
import { consequencesOf } from "./consequences.js";

/** @typedef {{ kind: Api.Kind, id: string, environment: string }} Subject */
/** @typedef {{ level: string, during?: Api.Window[], ttlSeconds?: number }} Setting */

const AFTER_REMOVAL = {
  group: "Its members then have their own level there or another group’s, or are blocked if there is none.",
  user: "Their devices are then blocked there, except where a group or the device itself has a level.",
  device: "It then has its owner’s level there or a group’s, or is blocked if there is none.",
};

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
 * @param {Partial<Subject> & { kind: Subject["kind"], level?: string, during?: Api.Window[], timed?: Subject }} given
 *   `timed` is whose timed level counts now, which for a device may be its owner or a group
 */
export async function setLevel({ kind, id, environment, level = "GUEST", during = [], timed }) {
  const idControl = kind === "group" && !id ? await groupChoice() : input(kind, { value: id, required: true });
  const placeControl = environment ? input("environment", { value: environment }) : await environmentChoice();
  const levelControl = select("level", inWords(["BLOCKED", ...LEVELS]), level);
  const stayControl = select("ttlSeconds", timed ? [AS_BEFORE, ...STAYS] : STAYS);
  const subject = () => ({ kind, id: idControl.value.trim(), environment: placeControl.value.trim() });
  const zone = region(() => zoneNote(subject().environment));
  placeControl.addEventListener("input", afterTyping(zone.reload));
  const hours = hoursEditor(during, zone);
  const entered = () => ({
    subject: subject(),
    level: levelControl.value,
    during: hours.during(),
    stay: stayControl.value,
    isComplete: subject().id && subject().environment && hours.isComplete(),
  });
  const effect = formPreview(entered, async (form) =>
    form.isComplete ? effectOf(form.subject, await settingOf(form)) : muted("What this changes will appear here."),
  );

  /** @param {ReturnType<typeof entered>} form */
  async function settingOf(form) {
    const ttlSeconds =
      timed && form.stay === AS_BEFORE[0] ? await secondsLeftOf(timed) : Number(form.stay) || undefined;
    return { level: form.level, during: form.during, ttlSeconds };
  }

  async function submit() {
    await putLevel(subject(), await settingOf(entered()));
  }

  const title = `Set ${id ? `the level of ${id}` : `a ${kind}’s level`}${environment ? ` in ${environment}` : ""}`;
  openDialog(
    { title, confirm: "Set level", submit },
    !id && field(words(kind), idControl),
    !environment && field("Environment", placeControl),
    sideBySide(field("Level", levelControl), field("For how long", stayControl)),
    hours,
    muted(
      kind === "device" && "This becomes the device’s own level. It stays when its owner leaves or is blocked. ",
      "A level with an end lies over the standing one, which counts again afterwards. If level and hours are the same, the standing one gets that end, unless it is Blocked.",
    ),
    effect,
  ).addEventListener("input", afterTyping(effect.reload));
}

/** @param {Subject} subject */
export async function block(subject) {
  const submit = () => putLevel(subject, { level: "BLOCKED" });
  openDialog(
    { title: `Block ${subject.id} in ${subject.environment}?`, confirm: "Block", danger: true, submit },
    h(
      "p",
      {},
      "It stays blocked there at all hours, whatever its owner’s level, until you change that. Its credentials stay valid elsewhere.",
    ),
    await preview(() => effectOf(subject, { level: "BLOCKED" })),
  );
}

/** @param {Subject} subject */
export async function removeLevel(subject) {
  async function submit() {
    await change("DELETE", routeOf(subject));
    toast(`The level of ${subject.id} in ${subject.environment} is removed.`);
  }

  openDialog(
    { title: `Remove the level of ${subject.id} in ${subject.environment}?`, confirm: "Remove", danger: true, submit },
    h("p", {}, "Both a timed and a standing level are removed. ", AFTER_REMOVAL[subject.kind]),
    await preview(async () => [
      presentNote(await levelsOf(subject)),
      await consequencesOf(action("REMOVE_LEVEL", subject)),
    ]),
  );
}

/**
 * @param {Subject} subject
 * @param {Setting} setting
 */
async function effectOf(subject, setting) {
  const consequences = await consequencesOf({ ...action("SET_LEVEL", subject), ...setting });
  const present = await levelsOf(subject);
  const liftsBlock = setting.level !== "BLOCKED" && present?.some(({ level }) => level === "BLOCKED");
  return [
    presentNote(present),
    liftsBlock && notice("warning", `${subject.id} has a block here, which this level overrides.`),
    hoursLost(present ?? [], setting),
    await closedWarning(subject, setting),
    consequences,
  ];
}

/**
 * The subject's own levels there, the timed one first. The form may have been opened without them, or before they were set.
 * @param {Subject} subject
 */
async function levelsOf({ kind, id, environment }) {
  const levels = may("read") ? await possibleLevels(kind, id) : undefined;
  return levels?.filter((level) => level.environment === environment && level.kind === kind.toUpperCase());
}

/** @param {Api.PlacedLevel[] | undefined} present */
function presentNote(present) {
  const levels = present?.map(
    ({ level, during, endsAt }) =>
      `${words(level)}${endsAt ? " with an end" : ""}${during ? ` (${hoursInWords(during)})` : ""}`,
  );
  return levels && h("p", {}, `Set at present: ${levels.join(", over ") || "no level"}.`);
}

/**
 * @param {Api.PlacedLevel[]} present
 * @param {Setting} setting
 */
function hoursLost(present, { during = [], ttlSeconds }) {
  const next = during.length > 0 ? `during ${hoursInWords(during)}` : "at all hours";
  return present
    .filter((level) => level.endsAt || !ttlSeconds)
    .flatMap((level) => (level.during ? hoursInWords(level.during) : []))
    .filter((hours) => hours !== hoursInWords(during))
    .map((hours) => notice("warning", `The old hours, ${hours}, are dropped. The new level counts ${next}.`));
}

/**
 * A change keeps a level's hours, which whoever lets someone in for a while may overlook.
 * @param {Subject} subject
 * @param {Setting} setting
 */
async function closedWarning({ environment }, { during, ttlSeconds }) {
  const place = during && may("read") && (await get(path`environments/${environment}`));
  if (!place || isWithinHours(during, place) !== false) {
    return null;
  }
  const fault =
    ttlSeconds && !opensWithin(ttlSeconds, during, place)
      ? "This level will never count, because it ends before its hours begin. "
      : "This level will not count until its hours begin. ";
  return notice("warning", h("strong", {}, fault), "To have it count now, remove its windows.");
}

/** @param {string} environment which may be half typed */
async function zoneNote(environment) {
  /** @type {Api.Environment | false} */
  const place = environment && may("read") && (await get(path`environments/${environment}`).catch(() => false));
  const zone = place ? `${place.timeZone ?? "UTC"}, the time zone of ${place.id}` : "the environment’s time zone";
  return h("small", {}, `The times are in ${zone}.`);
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
 * @param {Setting} setting
 */
async function putLevel(subject, setting) {
  /** @type {Api.Stay} */
  const { level, during, afterwards } = await change("PUT", routeOf(subject), { body: setting });
  const end = afterwards ? `Afterwards: ${nextLevel(afterwards)}.` : "This level has no end.";
  const place = `${words(level)} in ${subject.environment}`;
  toast(`${subject.id} is ${during ? `${place} during ${hoursInWords(during)}` : `now ${place}`}. ${end}`);
}

/** @param {Subject} subject */
function routeOf({ kind, id, environment }) {
  return path`environments/${environment}/${kind}s/${id}`;
}

/**
 * @param {string} name
 * @param {Subject} subject
 */
function action(name, { kind, id, environment }) {
  return { action: name, [kind]: id, environment };
}
