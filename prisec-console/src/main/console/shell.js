import { hasCode } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { Follower, startFollowing } from "./lib/follow.js";
import { patch } from "./lib/patch.js";
import { addressOf, currentRoute } from "./lib/routes.js";
import { caller, may, signOut } from "./lib/session.js";
import { toggleTheme } from "./lib/theme.js";
import { auditPage } from "./pages/audit.js";
import { brokerPage } from "./pages/broker/page.js";
import { channelPage } from "./pages/channel.js";
import { channelsPage } from "./pages/channels.js";
import { devicePage } from "./pages/device.js";
import { devicesPage } from "./pages/devices.js";
import { environmentPage } from "./pages/environment.js";
import { groupPage } from "./pages/group.js";
import { groupsPage } from "./pages/groups.js";
import { forbiddenPage, limitedHome, scopeNotice } from "./pages/limited.js";
import { overviewPage } from "./pages/overview.js";
import { policyPage } from "./pages/policy/page.js";
import { tokensPage } from "./pages/tokens.js";
import { userPage } from "./pages/user.js";
import { whyPage } from "./pages/why/page.js";
import { actorOf } from "./ui/badges.js";
import { closeDialogs, secretsClosed } from "./ui/dialog.js";
import { skeleton, toasts } from "./ui/feedback.js";
import { icon } from "./ui/icons.js";
import { pageHeader } from "./ui/layout.js";
import { outageBanner, pageFailure, showOutage } from "./ui/live.js";

/** @typedef {import("./lib/dom.js").Content} Content */
/** @typedef {(visit: import("./lib/routes.js").Visit) => Content | Promise<Content>} Page */
/** @typedef {{ title: string, sign: import("./ui/icons.js").IconName, needs?: string, page: Page, item?: Page }} Section */

/** @type {[route: string, section: Section][]} */
const SECTIONS = [
  ["", { title: "Overview", sign: "overview", page: () => (may("read") ? overviewPage() : limitedHome()) }],
  ["policy", { title: "Policy", sign: "policy", needs: "read", page: policyPage }],
  ["why", { title: "Why this cipher?", sign: "why", needs: "read", page: whyPage }],
  ["devices", { title: "Devices", sign: "devices", needs: "read", page: devicesPage, item: devicePage }],
  ["groups", { title: "Groups", sign: "groups", needs: "read", page: groupsPage, item: groupPage }],
  ["channels", { title: "Channels", sign: "channels", needs: "read", page: channelsPage, item: channelPage }],
  ["broker", { title: "Broker", sign: "broker", needs: "read", page: brokerPage }],
  ["audit", { title: "Audit", sign: "audit", needs: "read", page: auditPage }],
  ["tokens", { title: "Tokens", sign: "tokens", needs: "admin", page: tokensPage }],
];

/** @type {[route: string, section: Section][]} These have no place in the menu, and mark the one with their title. */
const INNER_SECTIONS = [
  ["environments", { title: "Overview", sign: "overview", needs: "read", page: overviewPage, item: environmentPage }],
  ["users", { title: "Groups", sign: "groups", needs: "read", page: groupsPage, item: userPage }],
];

const menu = h("nav", { "aria-label": "Pages" });
const main = h("main", { tabindex: -1 });
const pageArea = h("div", { class: "view" });
let visit = new AbortController();

/** @type {Follower<Content>} It tries until the page has loaded. The page's parts then follow by themselves. */
const pageLoader = new Follower({
  load: () => contentOf(visit.signal),
  show: (content) => show(fill, content),
  fail(error) {
    const title = hasCode(error, "NOT_FOUND") ? "Not found" : "This page did not load";
    show(main.ariaBusy === "true" ? fill : patch, [pageHeader({ title }), pageFailure(error)]);
  },
  paused: () => main.ariaBusy === "true" || pageLoader.currentAt !== undefined,
});

export function showShell() {
  const skip = h("button", { class: "skip", onclick: () => main.focus() }, "Skip to the page");
  const brand = h("div", { class: "brand" }, h("img", { src: "console/logo.svg", alt: "" }), "PRISEC");
  document.body.replaceChildren(h("header", { class: "sidebar" }, skip, brand, menu, account()), main, toasts);
  main.append(outageBanner, pageArea);
  pageLoader.attach(main);
  startFollowing(showOutage);
  addEventListener("tokenrefused", () => secretsClosed().then(() => signOut({ expired: true })));
  addEventListener("hashchange", () => {
    closeDialogs();
    arrive();
    main.focus();
    scrollTo(0, 0);
  });
  arrive();
}

function account() {
  return h(
    "div",
    { class: "account" },
    h("p", {}, actorOf(caller.actor), h("small", {}, caller.scopes.join(", "))),
    h("button", { onclick: toggleTheme, title: "Switch between light and dark" }, icon("theme")),
    h("button", { onclick: () => signOut(), title: "Sign out" }, icon("leave")),
  );
}

function arrive() {
  const title = currentSection()?.title;
  const links = SECTIONS.map(([route, each]) =>
    h("a", { href: addressOf(route), "aria-current": each.title === title && "page" }, icon(each.sign), each.title),
  );
  fill(menu, links);
  fill(pageArea, skeleton());
  draw();
}

function currentSection() {
  const { section } = currentRoute();
  return new Map([...SECTIONS, ...INNER_SECTIONS]).get(section);
}

function draw() {
  visit.abort();
  visit = new AbortController();
  main.ariaBusy = "true";
  pageLoader.restart();
}

/**
 * @param {(element: HTMLElement, ...content: Content[]) => void} put
 * @param {Content} content
 */
function show(put, content) {
  put(pageArea, scopeNotice(), content);
  main.ariaBusy = "false";
  document.title = `${main.querySelector("h1")?.textContent} · PRISEC`;
}

/**
 * @param {AbortSignal} left
 * @returns {Promise<Content>}
 */
async function contentOf(left) {
  const { id, query } = currentRoute();
  const section = currentSection();
  const page = id ? section?.item : section?.page;
  if (!section || !page) {
    return pageHeader({ title: "Not found", lead: "The console has no page at this address. The menu has them all." });
  }
  if (section.needs && !may(section.needs)) {
    return forbiddenPage(section.title, section.needs);
  }
  return page({ id, query, left, reload: draw });
}
