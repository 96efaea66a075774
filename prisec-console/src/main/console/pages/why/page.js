import { profileOptions } from "../../dialogs/enrol.js";
import { ApiError, ask, get, path } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { addressOf, remember } from "../../lib/routes.js";
import { copyButton } from "../../ui/buttons.js";
import { failure, messageOf } from "../../ui/feedback.js";
import { emptyState, pageHeader, panel } from "../../ui/layout.js";
import { region } from "../../ui/live.js";
import { calibrationCard } from "./calibration.js";
import { costCards } from "./costs.js";
import { CUSTOM, ENROLLED, questionForm, requestOf } from "./question.js";
import { battery, grounds, losers, verdict } from "./reasons.js";

const EXAMPLE = { profile: "arduino-uno", level: "BASIC", radio: "lora", batteryMah: 2000 };

/** @param {import("../../lib/routes.js").Visit} visit */
export async function whyPage({ query }) {
  const { form, values, askForBattery, markFault } = questionForm(query, await profileOptions(), (changed) => {
    remember("why", changed);
    answer.reload();
  });
  let asked = 0;
  /** @type {{ basis: string, element: HTMLElement } | undefined} */
  let shown;
  const answer = region(load);

  async function load() {
    const turn = ++asked;
    try {
      const content = await answerTo(values());
      markFault(null);
      return content;
    } catch (error) {
      const fault = turn === asked && error instanceof ApiError && markFault(error);
      return fault ? failure(fault) : refusal(error);
    }
  }

  /**
   * Only a new answer is drawn, since the charts have controls of their own, and the gateway counts each selection.
   * @param {import("../../ui/forms.js").Values} question
   */
  async function answerTo(question) {
    if (question.profile === ENROLLED && !question.device) {
      return panel(emptyState("Which device?", "Type its id above. Its own suites and calibration then count."));
    }
    const request = requestOf(question);
    /** @type {Api.Costs} */
    const costs = await ask("selections/costs", request);
    const others = await Promise.all([get("policy"), question.device && get(path`devices/${question.device}`)]);
    const basis = JSON.stringify([request, costs, others]);
    if (shown?.basis !== basis) {
      shown = { basis, element: explanation(question, await ask("selections", request), costs, askForBattery) };
    }
    return shown.element;
  }

  const example = h("a", { href: addressOf("why", EXAMPLE) }, "an Arduino UNO on LoRa with 2,000 mAh");
  return [
    pageHeader({
      title: "Why this cipher?",
      lead: [
        "What the gateway chooses under the policy in force, and on what evidence. A channel and its readers can narrow the choice.",
        h("br"),
        "For a worked example with a battery life, see ",
        example,
        ".",
      ],
      actions: copyButton("Copy link", () => location.href),
    }),
    form,
    answer,
  ];
}

/**
 * @param {import("../../ui/forms.js").Values} values
 * @param {Api.Selection} selection
 * @param {Api.Costs} costs
 * @param {() => void} askForBattery
 */
function explanation(values, selection, costs, askForBattery) {
  return h(
    "div",
    { class: "stack", "data-stateful": true },
    verdict(selection),
    costCards(selection, costs),
    losers(selection),
    h(
      "div",
      { class: "halves" },
      battery(selection, values.device ? undefined : askForBattery),
      calibrationCard(subjectOf(values), costs.calibrations),
    ),
    grounds(selection),
  );
}

/** @param {import("../../ui/forms.js").Values} values */
function subjectOf({ profile = "", device }) {
  if (profile === CUSTOM) {
    return null;
  }
  return device ? { kind: "DEVICE", id: device } : { kind: "PROFILE", id: profile };
}

/** @param {unknown} error */
function refusal(error) {
  if (error instanceof ApiError && ["NO_SUITE", "BLOCKED"].includes(error.code)) {
    return panel(emptyState("No suite is possible", messageOf(error)));
  }
  // Asking the same again would not help.
  if (error instanceof ApiError && error.code === "INVALID_INPUT") {
    return failure(error);
  }
  throw error;
}
