import { get, path } from "../lib/api.js";
import { timeInWords } from "../lib/calendar.js";
import { h } from "../lib/dom.js";
import { sentence, words } from "../lib/format.js";
import { hoursInWords } from "../lib/hours.js";
import { groupLink, linkTo, timeOf } from "../ui/badges.js";
import { openDialog } from "../ui/dialog.js";
import { field, form, input, timeInput } from "../ui/forms.js";
import { muted, notice, stack } from "../ui/layout.js";
import { region } from "../ui/live.js";

/**
 * A form that asks what a device can do on a topic.
 * @param {string} device
 */
export function accessCheck(device) {
  /** @type {import("../ui/forms.js").Values} */
  let asked = {};
  const answer = region(async () => {
    const { topic, at } = asked;
    const access = topic ? await accessOf(device, topic, at) : null;
    return (
      access && stack(when(at), verdict(access, "read"), verdict(access, "write"), source(access), lastRefusal(access))
    );
  });

  /** @param {import("../ui/forms.js").Values} values */
  function submit(values) {
    asked = values;
    return answer.reload();
  }

  const topic = field("Topic", input("topic", { required: true, placeholder: "home/sensor/temperature" }));
  const question = form(submit, [topic, field("At (optional)", timeInput("at"))], h("button", {}, "Check"));
  question.className = "access-form";
  return stack(question, h("div", { role: "status" }, answer));
}

/**
 * @param {Api.Right} right
 * @param {"read" | "write"} verb
 * @param {string} [at] the environment's time
 */
export async function explainRight({ device, channel, topic }, verb, at) {
  // The gateway explains single topics, so ask about one that would be its own.
  // What it reads is written by others, so there the writer is left unnamed.
  const segments = topic
    .split("/")
    .map((segment) => (verb === "read" && /^(\+|\{writer\})$/.test(segment) ? "any writer" : segment))
    .map((segment) => (/^(\+|#|\{writer\}|\{reader\}|\{path\})$/.test(segment) ? device : segment));
  const access = await accessOf(device, segments.join("/"), at);
  // That topic may be one of the channel's exceptions, and the answer would then be about other rules.
  const isOther = access.channel !== channel;

  openDialog(
    { title: `Why can’t ${device} ${verb} ${channel}?`, confirm: "Close" },
    when(at),
    isOther
      ? notice(
          "info",
          "This depends on the topic. Check one of the channel’s topics on the page of ",
          linkTo("devices", device),
          ".",
        )
      : [verdict(access, verb), source(access)],
    lastRefusal(access),
  );
}

/**
 * @param {string} device
 * @param {string} topic
 * @param {string} [at]
 * @returns {Promise<Api.Access>}
 */
function accessOf(device, topic, at) {
  return get(path`devices/${device}/access`, { topic, at });
}

/** @param {string | undefined} at */
function when(at) {
  return at && h("p", {}, `On ${timeInWords(at)} in the environment’s time zone, by today’s settings:`);
}

/** @param {Api.Access} access says where the level comes from, if a group or hours decide it */
function source({ levelSource }) {
  if (!levelSource || (levelSource.kind !== "GROUP" && !levelSource.during)) {
    return null;
  }
  const { kind, id, level, during } = levelSource;
  const holder = kind === "GROUP" ? groupLink(id) : kind === "USER" ? "Its owner" : "The device";
  return muted(holder, ` has the level that counts: ${words(level)}${during ? `, ${hoursInWords(during)}` : ""}.`);
}

/**
 * @param {Api.Access} access
 * @param {"read" | "write"} verb
 */
function verdict({ readObstacle, writeObstacle, suite, proof, channel, why }, verb) {
  const obstacle = verb === "read" ? readObstacle : writeObstacle;
  if (obstacle === null) {
    const limit = verb === "read" && /Writers at \w+ or above[^.]*\./.exec(why)?.[0];
    return notice(
      limit ? "warning" : "good",
      h("strong", {}, `It can ${verb}`),
      verb === "write" ? `, in ${suite}.` : `, on channel ${channel}.`,
      limit && h("p", {}, limit),
      verb === "write" && proof && h("p", {}, proof.why),
    );
  }
  const fix = h("p", {}, `To fix that, ${obstacle.mend}.`);
  return notice("bad", h("strong", {}, `It cannot ${verb}. `), sentence(obstacle.problem), fix);
}

/** @param {Api.Access} access */
function lastRefusal({ lastRefusal: refusal }) {
  return refusal && muted("Last refused at ", timeOf(refusal.time), `: ${words(refusal.code).toLowerCase()}.`);
}
