import { explainRight } from "../dialogs/access.js";
import { get, path } from "../lib/api.js";
import { timeInWords } from "../lib/calendar.js";
import { h } from "../lib/dom.js";
import { levelBadge, linkTo, suiteBadge } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { icon } from "../ui/icons.js";
import { emptyState } from "../ui/layout.js";
import { paged, table } from "../ui/table.js";

/** @typedef {{ role?: string, at?: string }} Question */

/**
 * Who can read what, for one device or for one channel.
 * @param {"devices" | "channels"} section
 * @param {string} id
 * @param {() => Question} question which only a channel takes
 */
export function rightsList(section, id, question = () => ({})) {
  /** @type {Record<string, (right: Api.Right) => import("../lib/dom.js").Content>} */
  const first =
    section === "devices"
      ? { Channel: ({ channel, topic }) => [linkTo("channels", channel), h("small", {}, topic)] }
      : { Device: ({ device }) => linkTo("devices", device), Level: ({ level }) => levelBadge(level) };

  /**
   * @param {import("../lib/routes.js").Query} paging
   * @returns {Promise<Api.Page<Api.Right> & Question>}
   */
  async function fetchPage(paging) {
    const asked = question();
    return { ...(await get(path`${section}/${id}/rights`, { ...asked, ...paging })), ...asked };
  }

  return paged(
    25,
    fetchPage,
    ({ items, at }) => [
      at && h("p", {}, h("strong", {}, `On ${timeInWords(at)}`), ", by today’s settings:"),
      table(items, {
        ...first,
        Reads: (right) => (right.read ? h("span", { class: "yes" }, icon("yes"), "Yes") : whyNot(right, "read", at)),
        Writes: (right) => (right.suite ? suiteBadge(right.suite) : whyNot(right, "write", at)),
      }),
    ],
    (page) =>
      section === "devices"
        ? emptyState("No channels", "It has no level now in an environment that has some.")
        : emptyState("Nobody", nobody(page)),
  );
}

/** @param {Question} question */
function nobody({ role, at }) {
  const what = role ? `can ${role === "READER" ? "read" : "write"} it` : "has a level in this channel’s environment";
  return `No device ${what} ${at ? `on ${timeInWords(at)}` : "now"}.`;
}

/**
 * @param {Api.Right} right
 * @param {"read" | "write"} verb
 * @param {string} [at]
 */
function whyNot(right, verb, at) {
  const label = `Why not? ${right.device} cannot ${verb} ${right.channel}`;
  return h(
    "span",
    { class: "no" },
    icon("no"),
    "No",
    button("Why not?", () => explainRight(right, verb, at), { look: "link", label }),
  );
}
