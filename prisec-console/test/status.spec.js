import mqtt from "mqtt";
import { expect, test } from "./support/fixtures.js";

/**
 * @param {import("@playwright/test").Page} page
 * @param {string} name
 */
function fact(page, name) {
  return page.locator(`.facts dt:text-is("${name}") + dd`);
}

/**
 * Changes the gateway's answers into those of a state that the shared gateway cannot be brought into.
 * @param {import("@playwright/test").Page} page
 * @param {RegExp} address
 * @param {object} fields
 */
function amend(page, address, fields) {
  return page.route(address, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, json: { ...(await response.json()), ...fields } });
  });
}

test("failing logins lead from the overview to the device, until it connects", async ({ site, operator, page }) => {
  const { mqttPassword } = await site.call("POST", "devices", { id: "valve", profile: "esp32" });
  const login = { username: "valve", reconnectPeriod: 0 };
  await expect(mqtt.connectAsync(site.mqttUrl, { ...login, password: "wrong" })).rejects.toThrow("refused");
  await operator.signIn(site);
  await page.getByRole("link", { name: /with failing logins/ }).click();
  await expect(page.getByLabel("Needs attention")).toHaveValue("FAILING_LOGINS");
  await expect(operator.row("valve")).toContainText("Failing logins");
  await expect(operator.row("ana-phone")).toHaveCount(0);
  await operator.expectAccessible();

  await page.getByRole("link", { name: "valve" }).click();
  await expect(fact(page, "Last failed login")).toContainText("ago");
  await expect(fact(page, "Last seen")).toHaveText("Never");
  await expect(fact(page, "Connected")).toHaveText("No");
  await operator.expectAccessible();
  const client = await mqtt.connectAsync(site.mqttUrl, { ...login, password: mqttPassword });
  await expect(fact(page, "Connected")).toHaveText("Yes");
  await expect(page.getByText("Failing logins.")).toHaveCount(0);

  await operator.visit("devices");
  await operator.fill({ Connected: "Yes" });
  await expect(page).toHaveURL(/#\/devices\?connected=true$/);
  await expect(operator.row("ana-phone")).toHaveCount(0);
  await expect(operator.row("valve")).toContainText("Connected");
  await client.endAsync();
  await operator.leave();
  await site.call("DELETE", "devices/valve");
});

test("what an outside broker keeps to itself is not shown as no", async ({ site, operator, page }) => {
  await amend(page, /\/summary$/, { devicesConnected: null, attention: { SILENT: 1200, LOW_BATTERY: 1 } });
  await amend(page, /\/status$/, { connected: null, lastFailedLogin: null, battery: 0, attention: ["LOW_BATTERY"] });
  await operator.signIn(site, "devices/sensor");
  await expect(fact(page, "Connected")).toHaveText("Cannot be known");
  await expect(fact(page, "Last failed login")).toHaveText("Cannot be known");
  await expect(fact(page, "Battery")).toHaveText("0%");

  await operator.visit("devices?connected=true");
  await expect(page.getByText("this list is not filtered by that")).toBeVisible();
  await expect(page.getByLabel("Connected")).toHaveCount(0);
  await expect(operator.row("ana-phone")).toBeVisible();

  await operator.visit("");
  await expect(page.locator("a.attention")).toHaveText(["1,200 devices silent", "1 device with a low battery"]);
  await expect(page.getByText("failing logins cannot be known")).toBeVisible();
});

test("a token shows its lifetime and its last use", async ({ site, operator, page }) => {
  const brief = await site.call("POST", "tokens", { name: "brief", scopes: ["read"], ttlSeconds: 1 });
  const maker = await site.call("POST", "tokens", { name: "shift", scopes: ["admin"], ttlSeconds: 7200 });
  await operator.signIn(site, "tokens", maker.token);
  await operator.press("Create a token");
  await expect(page.getByLabel("Lasts for").getByRole("option")).toHaveText([/^As long as the token/, "1 hour"]);
  await operator.fill({ Name: "installer", "Lasts for": "1 hour" });
  await page.getByRole("checkbox", { name: /^read/ }).check();
  await operator.press("Create");
  await operator.leaveSecret();

  await expect(operator.row("installer")).toContainText(/In (59|60) min.*No use known/);
  await expect(operator.row(maker.id)).toContainText(/ ago/);
  await expect(operator.row(brief.id)).toContainText("Expired");
});

test("verifying the trail gives its verdict, and each fault in turn", async ({ site, operator, page }) => {
  const verdict = page.locator(".verification");
  await operator.signIn(site, "audit");
  await operator.press("Verify");
  await expect(verdict).toContainText(/The trail is intact\..*Checked at \d\d:\d\d:\d\d/);

  const detail = "event 7 is missing, and was not pruned";
  await amend(page, /\/verify$/, { intact: false, event: 7, problem: "REMOVED", detail });
  await operator.press("Verify");
  await expect(verdict).toContainText("The trail is not intact. Its first fault is at event 7. Event 7 is missing");
  await operator.expectAccessible();
  await operator.press("Find the next fault");
  await expect(verdict).toContainText("The trail is not intact. It has no fault after event 7.");
});
