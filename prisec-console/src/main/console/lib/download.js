import { h } from "./dom.js";

/**
 * @param {string} name
 * @param {BlobPart[]} parts
 */
export function download(name, ...parts) {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Without the byte order mark, Excel takes UTF-8 for its own code page.
 * @param {string} name
 * @param {Blob} csv
 */
export function downloadCsv(name, csv) {
  download(name, "\uFEFF", csv);
}
