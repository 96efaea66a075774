import { h } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { notice } from "../../ui/layout.js";

/**
 * Names the suites that a calibration leaves out. Whether the file is well formed is for the gateway to say.
 * @param {Blob} file
 * @param {Api.Suite[]} suites
 */
export async function untimedNotice(file, suites) {
  const cells = new Set((await textOf(file)).split(/[,;\t\r\n]/).map(folded));
  const untimed = suites.map(({ id }) => id).filter((id) => !cells.has(folded(id)));
  if (untimed.length === 0) {
    return notice("good", "This file times every suite.");
  }
  return notice(
    "warning",
    h("strong", {}, `This file leaves ${untimed.length} of ${count(suites.length, "suite")} untimed.`),
    " They will rank last, behind even the slowest that it times:",
    h("p", {}, untimed.join(", ")),
  );
}

/** @param {Blob} file UTF-8, or UTF-16 with a byte order mark, as the gateway reads it */
async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0] ?? 0];
  return new TextDecoder(encoding).decode(bytes);
}

/** @param {string} cell the gateway reads a suite's name in any letter case, and with any dashes or spaces */
function folded(cell) {
  return cell.toLowerCase().replace(/[\s"_-]/g, "");
}
