import { fill, h } from "../../lib/dom.js";
import { size } from "../../lib/format.js";
import { gradeBadge, suiteBadge } from "../../ui/badges.js";
import { choice, select } from "../../ui/forms.js";
import { card, disclosure, emptyState, muted, row, stack } from "../../ui/layout.js";
import { table } from "../../ui/table.js";
import { MEASURES, barChart, sizeChart, totalOf } from "./charts.js";

/**
 * The charts. Each shows one study, since the numbers of two cannot be set against each other.
 * @param {Api.Selection} selection
 * @param {Api.Costs} costs
 */
export function costCards(selection, costs) {
  const relevant = costs.series.filter(({ measure }) => measure !== "memory" || selection.objective === "memory");
  const studies = [...new Set(relevant.map(studyOf))];
  const title = `Cost of one message of ${size(costs.bytes)}`;
  if (studies.length === 0) {
    const advice =
      "The evidence for this device only says which suite beats which. Calibrate it, below, to get charts.";
    return card({ title }, emptyState("No figures to chart", advice), choices(costs));
  }

  const bars = stack();
  const curves = h("div");
  const options = studies.map((study) => /** @type {import("../../ui/forms.js").Option} */ ([study, study]));
  const withWinner = relevant.find(({ suites }) => suites.some(({ suite }) => suite === selection.suite));
  const picker = select("study", options, withWinner && studyOf(withWinner));
  picker.ariaLabel = "Study";
  picker.addEventListener("change", draw);
  let countsRadio = selection.radio !== undefined;

  function toggleRadio() {
    countsRadio = !countsRadio;
    draw();
  }

  function draw() {
    const all = countsRadio ? relevant : relevant.map(withoutRadio);
    fill(
      bars,
      barsOf(
        all.filter((series) => studyOf(series) === picker.value),
        selection,
      ),
    );
    fill(curves, sizeCard(selection, { ...costs, series: all }, countsRadio));
  }

  draw();
  const note = studies.length > 1 ? "The best candidates, in one study at a time." : studies[0];
  const actions = [
    countsRadio && choice("Count the radio", { checked: true, onchange: toggleRadio }),
    studies.length > 1 && picker,
  ];
  return [card({ title, note, actions }, bars), curves];
}

/** @param {Api.Series} series sending often costs so much more than sealing that it hides the ciphers' differences */
function withoutRadio(series) {
  const suites = series.suites.map((cost) => ({
    ...cost,
    radio: 0,
    bySize: cost.bySize.map((point) => ({ ...point, cost: point.cipher })),
  }));
  return { ...series, suites };
}

/** @param {Api.Series} series */
function studyOf({ platform, source }) {
  return `${platform === "this device" ? "This device" : platform} (${source})`;
}

/**
 * @param {Api.Series[]} study
 * @param {Api.Selection} selection
 */
function barsOf(study, { suite: winner }) {
  const figure = (/** @type {Api.Series} */ series) => {
    const grades = [...new Set(series.suites.map(({ grade }) => grade))];
    const caption = h("figcaption", {}, row(h("h3", {}, MEASURES[series.measure].name), grades.map(gradeBadge)));
    return h("figure", {}, caption, barChart(series, winner));
  };
  const suites = [...new Set(study.flatMap((series) => series.suites.map(({ suite }) => suite)))];
  const columns = study.map(({ measure, suites: known }) => [
    MEASURES[measure].name,
    (/** @type {string} */ suite) => {
      const cost = known.find((each) => each.suite === suite);
      return cost && [MEASURES[measure].format(totalOf(cost)), h("small", {}, cost.grade)];
    },
  ]);
  return [
    h("div", { class: "figures" }, study.map(figure)),
    !suites.includes(winner) && muted(`This study has no figure for ${winner}.`),
    disclosure("Every figure, with its grade", table(suites, { Suite: suiteBadge, ...Object.fromEntries(columns) })),
  ];
}

/**
 * @param {Api.Selection} selection
 * @param {Api.Costs} costs
 * @param {boolean} countsRadio
 */
function sizeCard(selection, costs, countsRadio) {
  const curves = costs.series.filter(({ suites }) => suites.some(({ bySize }) => bySize.length > 1));
  const apt = curves.filter(({ measure }) => measure === (selection.objective === "energy" ? "energy" : "time"));
  const series = apt.find(({ suites }) => suites.some(({ suite }) => suite === selection.suite)) ?? apt[0] ?? curves[0];
  const note = series
    ? `${MEASURES[series.measure].name}${countsRadio ? ", radio included," : ""} from ${studyOf(series)}. Away from the sizes measured these are estimates.`
    : "The evidence gives no curve, or the device carries only one size.";
  return card({ title: "Cost against message size", note }, series && sizeChart(series, costs.choices), choices(costs));
}

/** @param {Api.Costs} costs */
function choices({ choices: all }) {
  const turns = all.filter(({ suite }, index) => suite !== all[index - 1]?.suite);
  const ranges = turns.map(({ suite, bytes }) => {
    const next = all.findIndex((later) => later.bytes > bytes && later.suite !== suite);
    const last = all.at(next < 0 ? -1 : next - 1)?.bytes ?? bytes;
    return h(
      "span",
      {},
      suiteBadge(suite),
      last > bytes ? ` from ${size(bytes)} to ${size(last)}` : ` at ${size(bytes)}`,
    );
  });
  return h("p", { class: "row winners" }, muted("Chosen:"), ranges);
}
