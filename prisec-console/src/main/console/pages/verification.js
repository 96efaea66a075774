import { getAnswer } from "../lib/api.js";
import { now } from "../lib/clock.js";
import { fill, h } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { timeOf } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { failure } from "../ui/feedback.js";
import { notice, row } from "../ui/layout.js";

/** The gateway reads the whole trail, and runs one verification at a time. */
const VERIFY_SECONDS = 600;

/** A button that has the audit trail verified, and the place for its verdict. It is too costly to follow the gateway. */
export function verification() {
  const verdict = h("div", { role: "status", class: "verification" });
  let turn = 0;

  /** @param {number} [from] passes over the faults at lower ids */
  async function verify(from) {
    const own = ++turn;
    fill(verdict, notice("info", "The gateway is checking every event…"));
    const request = { query: { from }, seconds: VERIFY_SECONDS };
    const content = await getAnswer("events/verify", request).then(({ json }) => verdictOf(json, from), failure);
    if (own === turn) {
      fill(verdict, content);
    }
  }

  /**
   * @param {Api.Verdict} result
   * @param {number} [from]
   */
  function verdictOf(result, from) {
    const checked = [" Checked at ", timeOf(now()), "."];
    if (result.intact) {
      return from === undefined
        ? notice(
            "good",
            h("strong", {}, "The trail is intact."),
            " No event was changed, inserted or removed.",
            checked,
          )
        : notice(
            "bad",
            h("strong", {}, "The trail is not intact."),
            ` It has no fault after event ${from - 1}.`,
            checked,
          );
    }
    return notice(
      "bad",
      h("strong", {}, "The trail is not intact."),
      ` Its ${from === undefined ? "first" : "next"} fault is at event ${result.event}. ${sentence(result.detail)}`,
      checked,
      h("p", {}, "Whoever changed it could also have changed levels and tokens. Find out who can reach the database."),
      row(button("Find the next fault", () => verify(result.event + 1), { look: "link" })),
    );
  }

  return { control: button("Verify", () => verify()), verdict };
}
