import { get } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { actorOf, badge, timeOf } from "../../ui/badges.js";
import { button } from "../../ui/buttons.js";
import { muted, row } from "../../ui/layout.js";
import { paged, table } from "../../ui/table.js";
import { differences } from "./draft.js";

/** @param {(version: Api.PolicyVersion) => unknown} rollBack */
export function policyHistory(rollBack) {
  /** @param {{ limit: number, after?: string }} paging */
  async function fetchPage(paging) {
    return { ...(await get("policy/versions", paging)), isNewest: paging.after === undefined };
  }

  /** @param {Api.Page<Api.PolicyVersion> & { isNewest: boolean }} page */
  async function versionsTable({ items, next, isNewest }) {
    /** @type {Api.PolicyVersion[]} */
    const older = next === null ? [] : (await get("policy/versions", { after: next, limit: 1 })).items;
    const versions = items.map((version, index) => ({ ...version, earlier: (items[index + 1] ?? older[0])?.policy }));
    const inForce = isNewest ? items[0]?.version : undefined;
    return table(versions, {
      Version: ({ version, rollbackOf }) => [
        `Version ${version}`,
        rollbackOf !== null && h("small", {}, `Rollback to version ${rollbackOf}`),
      ],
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

  return paged(5, fetchPage, versionsTable, () => null);
}
