import { profileOptions } from "../../dialogs/enrol.js";
import { ApiError, post } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { addressOf, remember } from "../../lib/routes.js";
import { copyButton } from "../../ui/buttons.js";
import { failure, messageOf, region } from "../../ui/feedback.js";
import { emptyState, pageHeader, panel, stack } from "../../ui/layout.js";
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
  const answer = region(load);

  /** @returns {Promise<HTMLElement>} */
  async function load() {
    const turn = ++asked;
    markFault(null);
    try {
      return await answerTo(values(), { reload: () => answer.reload(), askForBattery });
    } catch (error) {
      const fault = turn === asked && error instanceof ApiError && markFault(error);
      return fault ? failure(fault) : refusal(error);
    }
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
 * @param {{ reload: () => unknown, askForBattery: () => void }} actions
 */
async function answerTo(values, { reload, askForBattery }) {
  if (values.profile === ENROLLED && !values.device) {
    return panel(emptyState("Which device?", "Type its id above. Its own suites and calibration then count."));
  }
  const request = requestOf(values);
  /** @type {Api.Selection} */
  const selection = await post("selections", request);
  /** @type {Api.Costs} */
  const costs = await post("selections/costs", request);
  return stack(
    verdict(selection),
    costCards(selection, costs),
    losers(selection),
    h(
      "div",
      { class: "halves" },
      battery(selection, values.device ? undefined : askForBattery),
      calibrationCard(subjectOf(values), costs.calibration, reload),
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
