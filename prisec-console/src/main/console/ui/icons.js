const SVG = "http://www.w3.org/2000/svg";

const PATHS = {
  overview: "M4 4h7v7H4zM13 4h7v4h-7zM13 10h7v10h-7zM4 13h7v7H4z",
  policy: "M4 5h16v14H4zM4 10h16M4 14.5h16M10 5v14",
  why: "M4 4v16M4 7h7M4 12h11M4 17h16",
  devices: "M7 7h10v10H7zM10 3v4M14 3v4M10 17v4M14 17v4M3 10h4M3 14h4M17 10h4M17 14h4",
  groups:
    "M12.5 8a3.5 3.5 0 1 1-7 0 3.5 3.5 0 0 1 7 0M3 20a6 5.5 0 0 1 12 0M16 4.8a3.5 3.5 0 0 1 0 6.4M18 15a6 5.5 0 0 1 3 5",
  channels: "M4 8h15M15 4l4 4-4 4M20 16H5M9 12l-4 4 4 4",
  broker: "M4 4h16v7H4zM4 13h16v7H4zM8 7.5v.01M8 16.5v.01",
  audit: "M6 3h9l4 4v14H6zM9.5 11h6M9.5 15h6",
  tokens: "M12 15a4 4 0 1 1-8 0 4 4 0 0 1 8 0M11 12l9-9M16 7l3 3",
  theme: "M20 12a8 8 0 1 1-16 0 8 8 0 0 1 16 0M12 4v16M12 8h7M12 12h8M12 16h7",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  yes: "M5 12.5l4.5 4.5L19 7.5",
  no: "M7 7l10 10M17 7L7 17",
  key: "M20 12a8 8 0 1 1-2.5-5.8M20 4v4h-4",
  change: "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
  info: "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0M12 11v5M12 8v.01",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.01",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
