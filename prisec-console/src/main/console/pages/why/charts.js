import { duration, energy, ratio, size } from "../../lib/format.js";
import { chart } from "../../ui/chart.js";

const MOST_BARS = 8;
const NAMES_WIDTH = 140;
const LINE_COLOURS = ["--accent", "--series-2", "--series-3", "--series-4", "--series-5"];
const LINE_DASHES = [[], [6, 3], [2, 3], [10, 3, 2, 3], [12, 4]];

export const MEASURES = {
  time: { name: "Time", format: duration },
  energy: { name: "Energy", format: energy },
  relativeTime: { name: "Relative time", format: ratio },
  memory: { name: "Memory", format: size },
};

/** @param {Api.Cost} cost */
export function totalOf({ cipher, radio }) {
  return cipher + radio;
}

/**
 * The best candidates of a series, in the order of the decision, so that two charts side by side line up.
 * @param {Api.Series} series
 * @param {string} winner
 */
export function barChart({ measure, suites }, winner) {
  const { name, format } = MEASURES[measure];
  const shown = suites.slice(0, MOST_BARS);
  const totals = shown.map((cost) => format(totalOf(cost)));
  const labelsOnly = { grid: { display: false }, border: { display: false } };
  const hasRadio = shown.some(({ radio }) => radio > 0);
  const description = `${name}: ${shown.map((cost) => `${cost.suite} ${format(totalOf(cost))}`).join(", ")}`;
  return chart(description, 26 * shown.length + (hasRadio ? 36 : 0), (colour) => {
    /** @type {(ofWinner: string, ofOthers: string) => string[]} */
    const fills = (ofWinner, ofOthers) => shown.map(({ suite }) => colour(suite === winner ? ofWinner : ofOthers));
    const cipher = {
      label: "Cipher",
      data: shown.map((cost) => cost.cipher),
      backgroundColor: fills("--accent", "--bar"),
    };
    const radio = {
      label: "Radio",
      data: shown.map((cost) => cost.radio),
      backgroundColor: fills("--accent-faint", "--bar-faint"),
    };
    return {
      type: "bar",
      data: { labels: shown.map(({ suite }) => suite), datasets: hasRadio ? [cipher, radio] : [cipher] },
      options: {
        indexAxis: "y",
        elements: { bar: { borderRadius: 2 } },
        scales: {
          x: { stacked: true, display: false, bounds: "data" },
          y: {
            ...labelsOnly,
            stacked: true,
            // Left to itself it takes a quarter of the width at most, which cuts long names.
            afterFit: (axis) => (axis.width = NAMES_WIDTH),
            ticks: { autoSkip: false, color: colour("--text"), font: { size: 11 } },
          },
          totals: {
            ...labelsOnly,
            type: "category",
            position: "right",
            offset: true,
            labels: totals,
            ticks: { autoSkip: false },
          },
        },
        plugins: {
          legend: { display: hasRadio, position: "bottom", labels: { boxWidth: 12 } },
          tooltip: { callbacks: { label: ({ dataset, raw }) => `${dataset.label}: ${format(Number(raw))}` } },
        },
      },
    };
  });
}

/**
 * @param {Api.Series} series
 * @param {Api.Costs["choices"]} choices
 */
export function sizeChart({ measure, suites }, choices) {
  const { name, format } = MEASURES[measure];
  const shown = contenders(suites, choices);
  const sizes = choices.map(({ bytes }) => bytes);
  return chart(`${name} against message size for ${shown.map(({ suite }) => suite).join(", ")}`, 300, (colour) => ({
    type: "line",
    data: {
      datasets: shown.map(({ suite, bySize }, index) => ({
        label: suite,
        data: bySize.map(({ bytes, cost }) => ({ x: bytes, y: cost })),
        borderColor: colour(LINE_COLOURS[index] ?? "--bar"),
        backgroundColor: colour(LINE_COLOURS[index] ?? "--bar"),
        borderDash: LINE_DASHES[index],
        borderWidth: index === 0 ? 3 : 2,
        pointRadius: 2,
      })),
    },
    options: {
      interaction: { mode: "nearest", axis: "x", intersect: false },
      scales: {
        x: {
          type: "logarithmic",
          min: sizes[0],
          max: sizes.at(-1),
          grid: { color: colour("--line") },
          afterBuildTicks: (axis) => (axis.ticks = sizes.map((value) => ({ value }))),
          ticks: { maxRotation: 0, color: colour("--muted"), callback: (value) => size(Number(value)) },
        },
        y: {
          type: "logarithmic",
          grid: { color: colour("--line") },
          afterBuildTicks: (axis) => (axis.ticks = roundTicks(axis.min, axis.max)),
          ticks: { color: colour("--muted"), callback: (value) => format(Number(value)) },
        },
      },
      plugins: {
        legend: { position: "bottom", labels: { boxWidth: 24, boxHeight: 0 } },
        tooltip: {
          callbacks: {
            title: ([first]) => size(first?.parsed.x ?? 0),
            label: ({ dataset, parsed }) => `${dataset.label}: ${format(parsed.y ?? 0)}`,
          },
        },
      },
    },
  }));
}

/**
 * Each size's winner, then the best of each other cipher and mode. Key sizes differ too little to tell apart.
 * @param {Api.Cost[]} suites
 * @param {Api.Costs["choices"]} choices
 */
function contenders(suites, choices) {
  const family = (/** @type {Api.Cost} */ { suite }) => suite.replace(/-\d{3}-/, "-");
  const winners = suites.filter(({ suite }) => choices.some((choice) => choice.suite === suite));
  const others = suites.filter(
    (cost) => [...winners, ...suites].find((each) => family(each) === family(cost)) === cost,
  );
  return [...new Set([...winners, ...others])].slice(0, LINE_COLOURS.length);
}

/**
 * @param {number} least
 * @param {number} most
 */
function roundTicks(least, most) {
  const steps = most / least > 500 ? [1] : [1, 2, 5];
  const powers = Array.from({ length: 20 }, (_, index) => 10 ** (index - 6));
  return powers
    .flatMap((power) => steps.map((step) => ({ value: step * power })))
    .filter(({ value }) => value >= least && value <= most);
}
