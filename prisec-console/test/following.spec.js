import { expect, test } from "./support/fixtures.js";
import { answerAsProxy, GATEWAY } from "./support/network.js";

test.beforeEach(({ page }) => page.clock.install());

test("a gateway that does not answer gets one banner, until it is back", async ({ site, operator, page }) => {
  operator.expectFailure("net::ERR_");
  await operator.signIn(site, "channels");
  await operator.settled();
  await page.route(GATEWAY, (route) => route.abort());

  await operator.visit("");
  await expect(page.getByRole("alert")).toHaveText([/The gateway does not answer/]);

  await page.unrouteAll();
  await page.clock.fastForward(2000);
  await expect(operator.row("ana-phone")).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a gateway that hangs is not called working", async ({ site, operator, page }) => {
  await operator.signIn(site);
  await operator.settled();
  await expect(page.getByText("Working")).toBeVisible();
  /** @type {import("@playwright/test").Route[]} */
  const waiting = [];
  await page.route(GATEWAY, (route) => void waiting.push(route));

  await page.clock.fastForward(15_000);
  await page.clock.fastForward(6000);

  await expect(page.getByRole("alert")).toHaveText(/has not answered.*shows how things were at \d/);
  await expect(page.getByText("Working")).toBeHidden();
  await expect(page.getByText("Unknown")).toBeVisible();
  await expect(operator.row("ana-phone")).toBeVisible();
  await operator.expectAccessible();

  await page.route(GATEWAY, (route) => route.continue());
  await Promise.all(waiting.map((route) => route.continue()));
  await expect(page.getByText("Working")).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("every page names a proxy's answer, and recovers", async ({ site, operator, page }) => {
  operator.expectFailure(502);
  await operator.signIn(site, "tokens");
  const pages = ["", "policy", "why", "devices", "devices/sensor", "channels", "channels/readings"];
  for (const route of [...pages, "environments/home", "broker", "audit", "tokens"]) {
    await operator.visit(route);
    await page.route(GATEWAY, (request) => answerAsProxy(request));
    await page.clock.fastForward(15_000);
    await expect(page.getByRole("alert"), route).toHaveText([/^The answer was HTTP 502.*how things were/]);
    await page.unrouteAll({ behavior: "wait" });
  }

  await page.route(GATEWAY, (request) => answerAsProxy(request, 200));
  await operator.visit("devices/sensor");
  await expect(page.getByRole("alert")).toHaveText([/^The answer was HTTP 200, and not the gateway’s/]);
  await page.unrouteAll();
  await page.clock.fastForward(2000);
  await expect(page).toHaveTitle("sensor · PRISEC");
});

test("a page follows changes, and keeps focus, text, selection and scroll", async ({ site, operator, page }) => {
  operator.expectFailure(404);
  await site.call("PUT", "devices/lamp", { profile: "esp32", owner: "bo" });
  await page.setViewportSize({ width: 1000, height: 400 });
  await operator.signIn(site, "devices/lamp");
  await operator.fill({ Topic: "home/lamp/reading" });
  await operator.press("Check");
  await expect(page.getByText("It cannot write.")).toBeVisible();
  await operator.fill({ Topic: "half typ" });
  const scrolled = await page.evaluate(() => scrollY);

  await site.call("PUT", "devices/lamp", { profile: "esp32", owner: "ana" });
  await site.call("POST", "devices/lamp/credentials");
  await page.clock.fastForward(15_000);
  await expect(page.getByText("owned by ana")).toBeAttached();
  await expect(page.getByText("It can write")).toBeAttached();
  await expect(page.getByLabel("Topic")).toHaveValue("half typ");
  await expect(page.getByLabel("Topic")).toBeFocused();
  await expect(page.getByLabel("Topic")).toBeInViewport();
  expect(scrolled).toBeGreaterThan(0);

  await operator.row("Its owner’s").getByRole("link").selectText();
  await site.call("PUT", "environments/home/devices/lamp", { level: "GUEST" });
  await page.clock.fastForward(15_000);
  await expect(operator.row("Its own").getByText("Guest")).toBeVisible();
  expect(await page.evaluate(() => String(getSelection()))).toBe("home");

  await operator.press("Change in home");
  await expect(operator.dialog.getByLabel("Level")).toHaveValue("GUEST");
  await site.call("DELETE", "devices/lamp");
  await page.clock.fastForward(15_000);
  await expect(page).toHaveTitle("Not found · PRISEC");
  await expect(operator.dialog).toBeVisible();
});

test("a focused button keeps to its row while other rows come and go", async ({ site, operator, page }) => {
  await site.call("PUT", "environments/home/users/abe", { level: "GUEST" });
  await operator.signIn(site, "environments/home");
  await page.getByRole("button", { name: "Remove the level of ana" }).focus();

  await site.call("DELETE", "environments/home/users/abe");
  await page.clock.fastForward(15_000);
  await expect(operator.row("abe")).toHaveCount(0);
  await page.keyboard.press("Enter");

  await expect(operator.dialog).toContainText("Remove the level of ana in home?");
});

test("a timed level ends on the page, and a change then asks for how long", async ({ site, operator, page }) => {
  [404, "net::ERR_"].forEach((failure) => operator.expectFailure(failure));
  await site.call("PUT", "environments/home/users/flo", { level: "GUEST", ttlSeconds: 900 });
  await operator.signIn(site, "environments/home");
  await operator.press("Change the level of flo");
  await operator.fill({ Level: "Basic" });
  await operator.settled();
  const end = page.locator("tr", { hasText: "flo" });
  await expect(end).toContainText("Ends in 15 min");

  await page.route(GATEWAY, (route) => route.abort());
  await page.clock.fastForward(901_000);
  await expect(end).toContainText("Has ended, then Blocked");
  await site.call("DELETE", "environments/home/users/flo");
  await page.unrouteAll();
  await operator.press("Set level");

  await expect(operator.dialog.getByRole("alert").last()).toContainText("The timed level of flo has ended");
  await expect(end).toHaveCount(0);
  await expect(site.call("GET", "environments/home/users/flo")).rejects.toThrow("NOT_FOUND");
});

test("a browser's wrong clock neither ends a level nor shortens it", async ({ site, operator, page }) => {
  await site.call("PUT", "environments/home/users/gil", { level: "GUEST", ttlSeconds: 900 });
  await site.call("PUT", "devices/watch", { profile: "esp32", owner: "gil" });
  await page.clock.fastForward(3_600_000);
  await operator.signIn(site, "devices/watch");
  await expect(operator.row("Its owner’s")).toContainText("Ends in 15 min");

  await operator.press("Change in home");
  await operator.press("Set level");

  await expect(page.getByText("watch is now Guest")).toBeVisible();
  expect((await site.call("GET", "environments/home/devices/watch")).ttlSeconds).toBeGreaterThan(600);
  await operator.leave();
  await site.call("DELETE", "devices/watch");
  await site.call("DELETE", "environments/home/users/gil");
});

test("a paused trail stands still, and says so", async ({ site, operator, page }) => {
  await operator.signIn(site, "audit");
  await operator.settled();
  await operator.press("Pause");
  await site.call("POST", "tokens", { name: "while paused", scopes: ["read"] });
  let requests = 0;
  page.on("request", () => requests++);

  await page.clock.runFor(20_000);
  await expect(page.getByText("Paused", { exact: true })).toBeVisible();
  expect(requests).toBe(0);

  await operator.press("Resume");
  await expect(operator.row("while paused")).toBeVisible();
});
