import { ask, change, get, getBuiltIn, getCsv } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { downloadCsv } from "../../lib/download.js";
import { count } from "../../lib/format.js";
import { patch } from "../../lib/patch.js";
import { askBeforeUnload, may } from "../../lib/session.js";
import { isOwn, isSame, replace } from "../../lib/versions.js";
import { button } from "../../ui/buttons.js";
import { toast } from "../../ui/feedback.js";
import { card, notice, pageHeader, row } from "../../ui/layout.js";
import { live, region } from "../../ui/live.js";
import { differences, draftOf, policyOf } from "./draft.js";
import { minimumsEditor, pinsEditor, suitesEditor } from "./editors.js";
import { policyGrid } from "./grid.js";
import { policyHistory } from "./history.js";
import { review } from "./review.js";

/** @typedef {import("../../lib/versions.js").Version<Api.Policy> & { number: number }} Saved */
/** @typedef {{ draft: Api.Policy, policy: Api.Policy, base: Saved }} Unsaved */

/** How far back to look for the denials from before the preset standards. */
const VERSIONS_SEARCHED = 100;

/**
 * It outlives a visit to another page, and remembers what it began from so that it overwrites nobody's change.
 * @type {Unsaved | null}
 */
let unsaved = null;

askBeforeUnload(() => unsaved !== null);

/** @param {import("../../lib/routes.js").Visit} visit */
export async function policyPage(visit) {
  const [inForce, suites] = await Promise.all([live(visit, readPolicy), getBuiltIn("suites")]);
  const editors = h("div", { class: "editors" });
  const bar = h("div", { class: "draft-bar" });
  /** @type {Api.Policy | undefined} */
  let edited;

  /** @type {import("./editors.js").Edit} */
  function edit(apply) {
    const { saved, beforeStandards } = inForce.value();
    const base = unsaved?.base ?? saved;
    const draft = apply(unsaved?.draft ?? draftOf(saved.value, beforeStandards, suites));
    const policy = policyOf(draft, suites);
    unsaved = isSame(base.value, policy) ? null : { draft, policy, base };
    drawEditors();
  }

  function discard() {
    unsaved = null;
    drawEditors();
  }

  function drawEditors() {
    const { saved, rows } = inForce.value();
    const policy = unsaved?.policy ?? saved.value;
    // Drawing them without need would close a list that the operator has open.
    if (!isSame(edited, policy)) {
      edited = policy;
      const profiles = [...new Set(rows.map(({ profile }) => profile))];
      fill(
        editors,
        minimumsEditor(policy, edit),
        pinsEditor(policy, profiles, suites, edit),
        suitesEditor(policy, suites, edit),
      );
      grid.reload();
    }
    patch(bar, unsaved && draftActions(unsaved, saved, discard));
  }

  const grid = region(async () => {
    const { rows } = inForce.value();
    return policyGrid(unsaved ? (await ask("policy/table", unsaved.policy)).items : rows, rows);
  });
  const top = inForce.view(({ saved }) => {
    catchUp(saved);
    drawEditors();
    return header(saved);
  });
  const note =
    "Choose a cell for its reasons under the policy in force. The cells that an unsaved edit would change are outlined.";
  const history = policyHistory((version) => rollBack(inForce.value().saved, version));
  return [top, card({ title: "Who gets which suite", note }, grid), editors, card({ title: "History" }, history), bar];
}

async function readPolicy() {
  /** @type {[{ items: [Api.PolicyVersion] }, Api.Page<Api.PolicyRow>]} */
  const [newest, table] = await Promise.all([get("policy/versions", { limit: 1 }), get("policy/table")]);
  const { version, policy } = newest.items[0];
  /** @type {Api.PolicyVersion[]} */
  const earlier =
    policy.preset === "standards" ? (await get("policy/versions", { limit: VERSIONS_SEARCHED })).items : [];
  return {
    saved: { route: "policy", value: policy, etag: `"${version}"`, number: version },
    beforeStandards: earlier.find((each) => each.policy.preset !== "standards")?.policy,
    rows: table.items,
  };
}

/** @param {Saved} saved may be the outcome of a save whose answer was lost */
function catchUp(saved) {
  if (unsaved && isSame(unsaved.policy, saved.value)) {
    unsaved = null;
  } else if (unsaved && isOwn(saved)) {
    unsaved = { ...unsaved, base: saved };
  }
}

/** @param {Saved} saved */
function header({ number }) {
  return pageHeader({
    title: "Policy",
    lead: `The policy says how strong a suite must be, and the evidence which is cheapest. Version ${number} is in force.`,
    actions: button("Export as CSV", async () => downloadCsv("prisec-policy-table.csv", await getCsv("policy/table"))),
  });
}

/**
 * @param {Unsaved} edits
 * @param {Saved} saved
 * @param {() => void} discard
 */
function draftActions({ base, policy }, saved, discard) {
  async function submit() {
    requireSaved(await replace(base, policy));
    toast("The policy is saved, and in force.");
    unsaved = null;
  }

  const save = () => review({ title: "Review the new policy", confirm: "Save policy", submit }, base.value, policy);
  const changes = count(differences(base.value, policy).length, "unsaved change");
  const overtaken = saved.number !== base.number && `. Someone has saved version ${saved.number} meanwhile`;
  return [
    h("p", { role: "status" }, changes, !may("admin") && ", which this token cannot save", overtaken),
    row(button("Discard", discard), button("Review and save", save, { needs: "admin", look: "primary" })),
  ];
}

/**
 * @param {Saved} saved
 * @param {Api.PolicyVersion} target
 */
function rollBack(saved, { version, policy }) {
  async function submit() {
    const body = { version };
    requireSaved(await replace(saved, policy, (headers) => change("POST", "policy/rollback", { body, headers })));
    toast(`The policy of version ${version} is in force again.`);
    unsaved = null;
  }

  const lines = unsaved ? differences(unsaved.base.value, unsaved.policy) : [];
  const loss =
    unsaved &&
    notice(
      "warning",
      h("strong", {}, `This discards your ${count(lines.length, "unsaved change")}: `),
      lines.join(" "),
    );
  const confirm = unsaved ? "Discard the draft and roll back" : "Roll back";
  return review({ title: `Roll back to version ${version}?`, confirm, submit }, saved.value, policy, loss);
}

/** @param {object | undefined} conflict */
function requireSaved(conflict) {
  if (conflict) {
    throw new Error(
      "someone has saved another policy meanwhile, so nothing was changed; cancel, discard any draft and start from theirs",
    );
  }
}
