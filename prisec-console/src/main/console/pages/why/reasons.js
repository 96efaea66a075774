import { h } from "../../lib/dom.js";
import { capitalised, sentence, whole } from "../../lib/format.js";
import { gradeBadge, suiteBadge } from "../../ui/badges.js";
import { button } from "../../ui/buttons.js";
import { bullets, card, disclosure, facts, muted, row } from "../../ui/layout.js";
import { table } from "../../ui/table.js";
import { withLabels } from "./question.js";

const RIVALS_SHOWN = 5;

/** @param {Api.Selection} selection */
export function verdict(selection) {
  const { suite, why, keyBits, tagBits, minimum, objective, envelopeBytes, bytes, grade, candidates } = selection;
  return h(
    "section",
    { class: "card verdict" },
    h("div", {}, muted("The gateway chooses"), h("h2", {}, suite), h("p", {}, why)),
    facts({
      "Key and tag": [`${keyBits}/${tagBits} bits`, h("small", {}, `${minimum.keyBits}/${minimum.tagBits} needed`)],
      Objective: capitalised(objective),
      Envelope: [`Up to ${whole(envelopeBytes)} bytes`, h("small", {}, `${whole(bytes)} of payload`)],
      Evidence: gradeBadge(grade),
    }),
    candidates[0]?.evidence?.map(citation),
  );
}

/** @param {Api.Selection} selection */
export function losers({ candidates }) {
  const rivals = candidates.slice(1).filter(({ possible }) => possible);
  const impossible = candidates.filter(({ possible }) => !possible);
  const rest = rivals.slice(RIVALS_SHOWN);
  return card(
    { title: "Why the others lost", note: rivals.length > 0 ? "Best first." : "No other suite is possible." },
    rivals.length > 0 && reasonsTable(rivals.slice(0, RIVALS_SHOWN)),
    rest.length > 0 && disclosure(`${rest.length} more that were possible`, reasonsTable(rest)),
    impossible.length > 0 && disclosure(`${impossible.length} that were not possible`, reasonsTable(impossible)),
  );
}

/** @param {Api.Candidate[]} candidates */
function reasonsTable(candidates) {
  return table(candidates, {
    Suite: ({ suite }) => suiteBadge(suite),
    Reason: ({ reason, evidence = [] }) => [sentence(reason), evidence.map(citation)],
  });
}

/** @param {Api.Citation} cited */
function citation({ figure, grade, source, locator }) {
  const parts = [capitalised(figure), !figure.includes(grade) && grade, `${source}, ${locator}`];
  return h("small", {}, parts.filter(Boolean).join(" · "));
}

/**
 * @param {Api.Selection} selection
 * @param {() => void} [describe] leads to the fields that an estimate needs
 */
export function battery({ batteryLife }, describe) {
  // An enrolled device has no such fields here, so its advice keeps the names that REST knows.
  const worded = describe ? withLabels : String;
  const assumptions = batteryLife?.assumptions;
  return card(
    { title: "Battery life" },
    assumptions
      ? [h("p", { class: "estimate" }, batteryLife.summary), bullets(assumptions.map(worded))]
      : [
          h("p", {}, worded(batteryLife?.summary ?? "")),
          describe && row(button("Describe its battery and radio", describe)),
        ],
  );
}

/** @param {Api.Selection} selection */
export function grounds({ sources, assumptions, radio }) {
  const source = (/** @type {Api.Selection["sources"][number]} */ { source: id, citation: work, url, caveat }) => {
    const title = url?.startsWith("https://") ? h("a", { href: url, rel: "noreferrer", target: "_blank" }, work) : work;
    return h("p", {}, h("strong", {}, id), " · ", title, h("small", {}, caveat));
  };
  return card(
    { title: "Sources and assumptions" },
    sources.map(source),
    radio && h("p", {}, h("strong", {}, "Radio"), citation(radio)),
    assumptions.length > 0 && bullets(assumptions),
  );
}
