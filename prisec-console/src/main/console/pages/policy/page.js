import { ApiError, get, getAll, post, send } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { downloadCsv } from "../../lib/download.js";
import { count } from "../../lib/format.js";
import { askBeforeUnload, may } from "../../lib/session.js";
import { button } from "../../ui/buttons.js";
import { region, toast } from "../../ui/feedback.js";
import { card, notice, pageHeader, row } from "../../ui/layout.js";
import { differences } from "./draft.js";
import { minimumsEditor, pinsEditor, suitesEditor } from "./editors.js";
import { policyGrid } from "./grid.js";
import { policyHistory } from "./history.js";
import { review } from "./review.js";

/** @typedef {{ policy: Api.Policy, version: number }} Saved */

/**
 * It outlives a visit to another page, and remembers what it began from so that it overwrites nobody's change.
 * @type {{ policy: Api.Policy, base: Saved } | null}
 */
let draft = null;

askBeforeUnload(() => draft !== null);

/** @param {import("../../lib/routes.js").Visit} visit */
export async function policyPage({ reload }) {
  /** @type {[{ items: [Saved] }, Api.Page<Api.PolicyRow>, Api.Suite[]]} */
  const [newest, table, suites] = await Promise.all([
    get("policy/versions", { limit: 1 }),
    get("policy/table"),
    getAll("suites"),
  ]);
  const [saved, rows] = [newest.items[0], table.items];
  const profiles = [...new Set(rows.map(({ profile }) => profile))];
  const editors = h("div", { class: "editors" });
  const bar = h("div", { class: "draft-bar" });
  const grid = region(async () => policyGrid(draft ? (await post("policy/table", draft.policy)).items : rows, rows));

  /** @param {Api.Policy} policy */
  function edit(policy) {
    const base = draft?.base ?? saved;
    draft = differences(base.policy, policy).length > 0 ? { policy, base } : null;
    drawEditors();
    grid.reload();
  }

  function drawEditors() {
    const policy = draft?.policy ?? saved.policy;
    fill(
      editors,
      minimumsEditor(policy, edit),
      pinsEditor(policy, profiles, suites, edit),
      suitesEditor(policy, suites, edit),
    );
    fill(bar, draft && draftActions(draft.base, draft.policy, reload));
  }

  drawEditors();
  const exportCsv = async () =>
    downloadCsv("prisec-policy-table.csv", await send("GET", "policy/table", { query: { format: "csv" } }));
  return [
    pageHeader({
      title: "Policy",
      lead: `The policy says how strong a suite must be, and the evidence which is cheapest. Version ${saved.version} is in force.`,
      actions: button("Export as CSV", exportCsv),
    }),
    card(
      {
        title: "Who gets which suite",
        note: "Choose a cell for its reasons under the policy in force. The cells that an unsaved edit would change are outlined.",
      },
      grid,
    ),
    editors,
    card(
      { title: "History" },
      policyHistory(saved.version, (version) => rollBack(saved, version, reload)),
    ),
    bar,
  ];
}

/**
 * @param {Saved} base
 * @param {Api.Policy} policy
 * @param {() => void} reload
 */
function draftActions(base, policy, reload) {
  function discard() {
    draft = null;
    reload();
  }

  async function submit() {
    await replace(base, "PUT", "policy", policy);
    toast("The policy is saved, and in force.");
    discard();
  }

  const save = () => review({ title: "Review the new policy", confirm: "Save policy", submit }, base.policy, policy);
  const changes = count(differences(base.policy, policy).length, "unsaved change");
  return [
    h("p", { role: "status" }, changes, !may("admin") && ", which this token cannot save"),
    row(button("Discard", discard), button("Review and save", save, { needs: "admin", look: "primary" })),
  ];
}

/**
 * @param {Saved} saved
 * @param {Api.PolicyVersion} target
 * @param {() => void} reload
 */
function rollBack(saved, { version, policy }, reload) {
  async function submit() {
    await replace(saved, "POST", "policy/rollback", { version });
    toast(`The policy of version ${version} is in force again.`);
    draft = null;
    reload();
  }

  const unsaved = draft ? differences(draft.base.policy, draft.policy) : [];
  const loss =
    draft &&
    notice(
      "warning",
      h("strong", {}, `This discards your ${count(unsaved.length, "unsaved change")}: `),
      unsaved.join(" "),
    );
  const confirm = draft ? "Discard the draft and roll back" : "Roll back";
  return review({ title: `Roll back to version ${version}?`, confirm, submit }, saved.policy, policy, loss);
}

/**
 * @param {Saved} seen nothing is saved unless this is still the policy in force
 * @param {string} method
 * @param {string} route
 * @param {object} body
 */
async function replace(seen, method, route, body) {
  try {
    await send(method, route, { body, headers: { "If-Match": `"${seen.version}"` } });
  } catch (error) {
    throw error instanceof ApiError && error.code === "VERSION_MISMATCH"
      ? new Error(
          "someone has saved another policy meanwhile, so nothing was changed; reload the page and start from theirs",
        )
      : error;
  }
}
