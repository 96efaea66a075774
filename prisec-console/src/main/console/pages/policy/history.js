import { get } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { actorOf, badge, timeOf } from "../../ui/badges.js";
import { button } from "../../ui/buttons.js";
import { muted, row } from "../../ui/layout.js";
import { paged, table } from "../../ui/table.js";
import { differences } from "./draft.js";

/**
 * @param {number} inForce
 * @param {(version: Api.PolicyVersion) => unknown} rollBack
 */
export function policyHistory(inForce, rollBack) {
  /** @param {Api.Page<Api.PolicyVersion>} page */
  async function versionsTable({ items, next }) {
    /** @type {Api.PolicyVersion[]} */
    const older = next === null ? [] : (await get("policy/versions", { after: next, limit: 1 })).items;
    const versions = items.map((version, index) => ({ ...version, earlier: (items[index + 1] ?? older[0])?.policy }));
    return table(versions, {
      Version: ({ version }) => `Version ${version}`,
      Changes: ({ earlier, policy }) =>
        earlier ? differences(earlier, policy).map((line) => h("p", {}, line)) : muted("The default policy."),
      Saved: ({ savedAt, actor }) => savedAt && actor && [timeOf(savedAt), h("small", {}, actorOf(actor))],
      Actions: (each) => {
        const options = { needs: "admin", look: "small", label: `Roll back to version ${each.version}` };
        return row(
          each.version === inForce ? badge("In force", "green") : button("Roll back", () => rollBack(each), options),
        );
      },
    });
  }

  return paged(
    5,
    (paging) => get("policy/versions", paging),
    versionsTable,
    () => null,
  );
}
