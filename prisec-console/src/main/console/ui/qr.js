const SVG = "http://www.w3.org/2000/svg";

/** A scanner needs this many light modules on every side. */
const QUIET_ZONE = 4;

/**
 * Dark on white in both themes, since some scanners cannot read the reverse.
 * @param {string[]} rows with "1" for each dark module
 * @param {string} description for those who cannot see it
 */
export function qrCode(rows, description) {
  const side = rows.length + 2 * QUIET_ZONE;
  const runs = rows.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map(({ 0: { length }, index }) => `M${index} ${y}h${length}v1h-${length}z`),
  );
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", `${-QUIET_ZONE} ${-QUIET_ZONE} ${side} ${side}`);
  svg.setAttribute("class", "qr");
  svg.setAttribute("role", "img");
  svg.setAttribute("aria-label", description);
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", runs.join(""));
  return svg;
}
