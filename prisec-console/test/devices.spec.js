import { expect, test } from "./support/fixtures.js";

test("a device is enrolled, let in, blocked and revoked", async ({ site, operator, page }) => {
  // The page may be asking for the device just as it is deleted.
  operator.expectFailure(404);
  await operator.signIn(site, "devices");
  await operator.press("Enrol a device");
  await operator.dialog.waitFor();
  await operator.fill({ Id: "lock", Profile: "esp32" });
  await operator.expectAccessible();
  await operator.press("Enrol");

  await page.getByRole("heading", { name: "Credentials for lock" }).waitFor();
  await operator.press("Done");
  await expect(operator.dialog).toContainText("You have downloaded neither file");
  const credentials = JSON.parse((await operator.download("Download JSON")).text);
  const header = await operator.download("Download C header");
  expect(credentials.number).toBe((await site.call("GET", "devices/lock/credentials")).number);
  expect(credentials).not.toHaveProperty("cHeader");
  expect(header.name).toBe("lock.h");
  expect(header.text).toContain(credentials.mqttPassword);
  await operator.press("Done");

  await operator.press("Set a level");
  await operator.dialog.waitFor();
  await operator.fill({ Environment: "home", Level: "Basic" });
  await expect(operator.dialog).toContainText("It stays when its owner leaves");
  await expect(operator.dialog).toContainText("lock will be able to write readings.");
  await operator.press("Set level");
  await expect(operator.row("readings")).toContainText("CHACHA20-POLY1305");

  await operator.press("Block in home");
  await expect(operator.dialog).toContainText("lock will no longer read readings.");
  await operator.expectAccessible();
  expect((await site.call("GET", "environments/home/devices/lock")).level).toBe("BASIC");
  await operator.press("Block");
  await operator.press("Why not? lock cannot read readings");
  await expect(operator.dialog).toContainText("To fix that, set device lock to GUEST or higher in home.");
  await operator.press("Close");

  await operator.press("Revoke credentials");
  await operator.press("Revoke");
  await expect(page.getByText("It has no credentials")).toBeVisible();
  await operator.settled();
  await operator.press("Delete");
  await operator.dialog.waitFor();
  await operator.press("Delete");
  await expect(operator.row("sensor")).toBeVisible();
  await expect(operator.row("esp32").filter({ hasText: /^lock/ })).toHaveCount(0);
});

test("enrolling keeps what was typed, and never takes over a device", async ({ site, operator, page }) => {
  [400, 412].forEach((status) => operator.expectFailure(status));
  await operator.signIn(site, "devices");
  await operator.press("Enrol a device");
  await operator.dialog.waitFor();
  await operator.fill({ Id: "ana-phone", Profile: "esp32", "Owner (optional)": "no one" });
  await operator.press("Enrol");
  await expect(page.getByLabel("Owner (optional)")).toHaveAttribute("aria-invalid", "true");

  await operator.fill({ "Owner (optional)": "bo" });
  await operator.press("Enrol");
  await expect(operator.dialog).toContainText("ana-phone exists already");
  expect((await site.call("GET", "devices/ana-phone")).owner).toBe("ana");
});

test("credentials are not lost to Escape, to going back or to reloading", async ({ site, operator, page }) => {
  await operator.signIn(site, "channels");
  await operator.visit("devices");
  await operator.press("Enrol a device");
  await operator.dialog.waitFor();
  await operator.fill({ Id: "hasty", Profile: "esp32" });
  await operator.press("Enrol");
  await page.getByRole("heading", { name: "Credentials for hasty" }).waitFor();

  await operator.escape();
  await expect(operator.dialog).toContainText("You have downloaded neither file");
  await page.goBack();
  await expect(page).toHaveTitle(/^Channels/);

  /** @type {string[]} */
  const prompts = [];
  page.on("dialog", (prompt) => prompts.push(prompt.type()) && prompt.dismiss());
  await page.evaluate(() => location.reload());
  await expect.poll(() => prompts).toEqual(["beforeunload"]);

  expect((await operator.download("Download JSON")).name).toBe("hasty.json");
  await page.reload();
  expect(prompts).toHaveLength(1);
  await operator.leave();
  await site.call("DELETE", "devices/hasty");
});

test("a reader is told which writers it could not read", async ({ site, operator, page }) => {
  await operator.signIn(site, "devices/sensor");
  await operator.fill({ Topic: "home/absent/reading" });
  await operator.press("Check");
  await expect(page.getByText(/Writers at \w+ or above will use a suite that it lacks/)).toBeVisible();

  await operator.fill({ Topic: "home/ana-phone/reading" });
  await operator.press("Check");
  await expect(page.getByText("none of the suites that the writer ana-phone can be given")).toBeVisible();
});

test("a new owner's consequences come first, and what the form does not show is kept", async ({ site, operator }) => {
  const device = { id: "meter", profile: { base: "esp32", batteryMah: 900 }, owner: "ana", reportTopic: "home/m" };
  const saved = await site.call("PUT", "devices/meter", device);
  await site.call("POST", "devices/meter/credentials");
  operator.expectFailure(400);
  await operator.signIn(site, "devices/meter");
  await operator.press("Edit");
  await operator.dialog.waitFor();
  await operator.fill({ "Owner (optional)": "no one" });
  await operator.press("Review");
  await expect(operator.dialog.getByLabel("Owner (optional)")).toHaveAttribute("aria-invalid", "true");

  await operator.fill({ "Owner (optional)": "bo" });
  await operator.press("Review");
  await expect(operator.dialog).toContainText("meter will no longer write readings.");
  await operator.expectAccessible();
  expect(await site.call("GET", "devices/meter")).toEqual(saved);
  await operator.press("Save");

  await expect(operator.row("Its owner’s")).toContainText("Guest");
  expect(await site.call("GET", "devices/meter")).toEqual({ ...saved, owner: "bo" });
  await operator.leave();
  await site.call("DELETE", "devices/meter");
});

test("changing a visitor's level keeps the end of their stay", async ({ site, operator }) => {
  await site.call("PUT", "environments/home/users/di", { level: "GUEST", ttlSeconds: 3600 });
  await operator.signIn(site, "environments/home");
  await operator.press("Change the level of di");
  await operator.fill({ Level: "Advanced" });
  await operator.press("Set level");

  await expect(operator.row("Advanced")).toContainText(/Ends in (59|60) min/);
});

test("editing a channel keeps what its form does not show", async ({ site, operator, page }) => {
  const channel = { environment: "home", topic: "vault/#", kind: "events", write: "ADMIN", read: "ADMIN" };
  await site.call("PUT", "channels/vault", { ...channel, readers: [], leaseSeconds: 77 });
  await operator.signIn(site, "channels/vault");
  await operator.press("Edit");
  await operator.dialog.waitFor();
  await operator.fill({ "Least level to write": "Basic" });
  await operator.reviewAndSave();

  await expect(page.getByText("Channel vault is saved.")).toBeVisible();
  expect(await site.call("GET", "channels/vault")).toEqual({
    ...channel,
    proveWriter: true,
    id: "vault",
    write: "BASIC",
    readers: [],
    leaseSeconds: 77,
  });
  await operator.leave();
  await site.call("DELETE", "channels/vault");
});

test("a device can be found and blocked by keyboard alone", async ({ site, operator, page }) => {
  /** @param {import("@playwright/test").Locator} target */
  async function tabTo(target) {
    await operator.settled();
    for (let presses = 0; presses < 40 && !(await target.evaluate((it) => it === document.activeElement)); presses++) {
      await page.keyboard.press("Tab");
    }
    await expect(target).toBeFocused();
  }

  /** @type {(role: "link" | "button", name: string) => Promise<void>} */
  async function choose(role, name) {
    await tabTo(page.getByRole(role, { name, exact: true }).first());
    await page.keyboard.press("Enter");
  }

  await operator.signIn(site, "tokens");
  await page.getByRole("navigation").waitFor();
  await choose("link", "Devices");
  await tabTo(page.getByRole("searchbox"));
  await page.keyboard.type("bo galaxy");
  await expect(page.getByText("1 device", { exact: true })).toBeVisible();
  await choose("link", "bo-phone");

  await choose("button", "Block in home");
  await expect(page.getByRole("button", { name: "Cancel" })).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("button", { name: "Block in home" })).toBeFocused();
  await page.keyboard.press("Enter");
  await choose("button", "Block");
  await expect(operator.row("Its own")).toContainText("Blocked");

  await choose("button", "Remove in home");
  await choose("button", "Remove");
  await expect(operator.row("Its owner’s")).toContainText("Guest");
});
