import { now } from "../lib/clock.js";
import { h } from "../lib/dom.js";
import { nextLevel, timeLeft } from "../lib/format.js";
import { patch } from "../lib/patch.js";

// It goes on while the gateway does not answer, since a level ends all the same.
setInterval(() => {
  for (const time of document.querySelectorAll("time")) {
    if (time.hasAttribute("data-counts-down")) {
      patch(time, textFor(Date.parse(time.dateTime)));
    }
  }
}, 1000);

/**
 * When a timed level ends, and what follows it.
 * @param {number} endsAt by the gateway's clock
 * @param {Api.Afterwards} [afterwards]
 */
export function levelEnd(endsAt, afterwards) {
  const time = h("time", { datetime: new Date(endsAt).toISOString(), "data-counts-down": true }, textFor(endsAt));
  return h("span", {}, time, afterwards && `, then ${nextLevel(afterwards)}`);
}

/** @param {number} endsAt */
function textFor(endsAt) {
  const seconds = (endsAt - now()) / 1000;
  return seconds > 0 ? `Ends in ${timeLeft(seconds)}` : "Has ended";
}
