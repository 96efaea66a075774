// Times each page of the console on a large site and on a small one. Run it with `npm run bench`.
import { chromium } from "@playwright/test";
import { cpus } from "node:os";
import config from "../playwright.config.js";
import { Gateway } from "../test/support/gateway.js";
import { LARGE, loadSite, SMALL } from "./site.js";

const ROUTES = [
  "",
  "policy",
  "why",
  "devices",
  "devices?search=device-1",
  "devices?environment=environment-0",
  "devices?attention=NEVER_SEEN",
  "devices/device-0",
  "environments/environment-0",
  "groups",
  "groups/group-0",
  "groups/group-1",
  "users/user-0",
  "channels",
  "channels/channel-0",
  "broker",
  "audit",
  "tokens",
];
const LATER_VISITS = 5;
const TARGET_MILLIS = 1000;

/** An address with no page, where a tab asks the gateway nothing. Each visit starts from here. */
const NOWHERE = "nowhere";

/**
 * Runs in the browser. A page is ready once nothing in it is loading, and that has been painted.
 * @param {string} route
 * @returns {Promise<{ millis: number, problem?: string }>}
 */
async function visit(route) {
  const start = performance.now();
  await new Promise((resolve) => {
    addEventListener("hashchange", resolve, { once: true });
    location.hash = `#/${route}`;
  });
  do {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    if (performance.now() - start > 120_000) {
      return { millis: NaN, problem: "It was not ready in two minutes." };
    }
  } while (document.querySelector(".skeleton, [aria-busy=true], canvas:not([width])"));
  const millis = performance.now() - start;
  // A page that has failed is quick, and must not count.
  const alert = document.querySelector("main [role=alert]")?.textContent;
  const failure = /Not found|This page did not load|This could not be loaded/.exec(document.body.textContent)?.[0];
  return { millis, problem: alert ?? failure };
}

/**
 * @param {Gateway} gateway
 */
async function signIn(gateway) {
  const tab = await browser.newPage();
  await tab.goto(`${gateway.url}/#/${NOWHERE}`);
  await tab.getByLabel("Token").fill(gateway.token);
  await tab.keyboard.press("Enter");
  await tab.getByRole("heading", { name: "Not found" }).waitFor();
  return tab;
}

/**
 * @param {import("@playwright/test").Page} tab
 * @param {string} route
 * @returns {Promise<number[]>} the first visit's milliseconds and the median of the later ones, or NaN if it failed
 */
async function measure(tab, route) {
  const times = [];
  while (times.length <= LATER_VISITS) {
    const { millis, problem } = await tab.evaluate(visit, route);
    await tab.evaluate(visit, NOWHERE);
    if (problem) {
      console.error(`#/${route} failed: ${problem}`);
      process.exitCode = 1;
      return [NaN, NaN];
    }
    times.push(Math.round(millis));
  }
  const [first = NaN, ...later] = times;
  return [first, later.sort((one, other) => one - other)[Math.floor(LATER_VISITS / 2)] ?? NaN];
}

/**
 * @param {string} name
 * @param {string[]} cells
 */
function printRow(name, cells) {
  console.log(`| ${name.padEnd(36)} | ${cells.map((cell) => cell.padStart(12)).join(" | ")} |`);
}

// As `prisec serve` runs.
Gateway.tuning = [];
const browser = await chromium.launch(config.use?.launchOptions);
/** @type {Gateway[]} */
const gateways = [];
try {
  console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Chromium ${browser.version()}`);
  const tabs = [];
  for (const [name, size] of Object.entries({ Small: SMALL, Large: LARGE })) {
    const gateway = await Gateway.empty();
    gateways.push(gateway);
    await loadSite(gateway, size);
    tabs.push(await signIn(gateway));
    const counts = Object.entries(size).map(([things, number]) => `${number.toLocaleString("en")} ${things}`);
    console.log(`${name} site: ${counts.join(", ")}`);
  }

  console.log(`\nMilliseconds until a page is ready: its first visit, and the median of ${LATER_VISITS} later ones.\n`);
  printRow("Page", ["Small, first", "Small, later", "Large, first", "Large, later"]);
  printRow("---", Array(4).fill("---:"));
  const missed = [];
  for (const route of ROUTES) {
    const times = [];
    for (const tab of tabs) {
      times.push(...(await measure(tab, route)));
    }
    printRow(
      `#/${route}`,
      times.map((millis) => (Number.isNaN(millis) ? "failed" : String(millis))),
    );
    if (!times.every((millis) => millis < TARGET_MILLIS)) {
      missed.push(`#/${route}`);
    }
  }
  console.log(`\nNot under the target of ${TARGET_MILLIS} ms: ${missed.join(", ") || "none"}`);
} finally {
  await browser.close();
  await Promise.all(gateways.map((gateway) => gateway.stop()));
}
