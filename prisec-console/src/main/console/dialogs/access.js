import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { sentence, words } from "../lib/format.js";
import { timeOf } from "../ui/badges.js";
import { openDialog } from "../ui/dialog.js";
import { field, form, input } from "../ui/forms.js";
import { muted, notice, stack } from "../ui/layout.js";
import { region } from "../ui/live.js";

/**
 * A form that asks what a device can do on a topic.
 * @param {string} device
 */
export function accessCheck(device) {
  let asked = "";
  const answer = region(async () => {
    const access = asked ? await accessOf(device, asked) : null;
    return access && stack(verdict(access, "read"), verdict(access, "write"), lastRefusal(access));
  });

  /** @param {import("../ui/forms.js").Values} values */
  function submit({ topic = "" }) {
    asked = topic;
    return answer.reload();
  }

  const topic = field("Topic", input("topic", { required: true, placeholder: "home/sensor/temperature" }));
  const question = form(submit, topic, h("button", {}, "Check"));
  question.className = "inline-form";
  return stack(question, h("div", { role: "status" }, answer));
}

/**
 * @param {Api.Right} right
 * @param {"read" | "write"} verb
 */
export async function explainRight({ device, channel, topic }, verb) {
  // The gateway explains single topics, so ask about one that would be its own.
  // What it reads is written by others, so there the writer is left unnamed.
  const segments = topic
    .split("/")
    .map((segment) => (verb === "read" && /^(\+|\{writer\})$/.test(segment) ? "any writer" : segment))
    .map((segment) => (/^(\+|#|\{writer\}|\{reader\})$/.test(segment) ? device : segment));
  const access = await accessOf(device, segments.join("/"));

  openDialog(
    { title: `Why can’t ${device} ${verb} ${channel}?`, confirm: "Close" },
    verdict(access, verb),
    lastRefusal(access),
  );
}

/**
 * @param {string} device
 * @param {string} topic
 * @returns {Promise<Api.Access>}
 */
function accessOf(device, topic) {
  return get(path`devices/${device}/access`, { topic });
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
