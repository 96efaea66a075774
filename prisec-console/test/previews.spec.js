import { expect, test } from "./support/fixtures.js";

const STALE = "This was not sent, because things have changed meanwhile";
const TRAY = { environment: "home", topic: "tray/#", kind: "events", write: "BASIC", read: "GUEST" };

test.afterEach(async ({ site, operator }) => {
  await operator.leave();
  for (const route of ["channels/tray", "devices/bob-phone", "environments/home/users/bob", "policy"]) {
    await site.call("DELETE", route);
  }
});

test("a level that was set meanwhile is shown before it is replaced or removed", async ({ site, operator, page }) => {
  const bob = "environments/home/users/bob";
  await site.call("PUT", bob, { level: "BASIC" });
  await operator.signIn(site, "environments/home");
  await operator.press("Change the level of bob");
  await expect(operator.dialog).toContainText("No rights and no keys will change");
  await site.call("PUT", bob, { level: "BLOCKED" });
  await operator.press("Set level");

  await expect(page.getByRole("alert")).toContainText(STALE);
  await expect(operator.dialog).toContainText("Set at present: Blocked.bob has a block here");
  await operator.expectAccessible();
  expect((await site.call("GET", bob)).level).toBe("BLOCKED");
  await operator.press("Set level");
  await expect(page.getByText("bob is now Basic in home.")).toBeVisible();

  await operator.press("Remove the level of bob");
  await operator.dialog.waitFor();
  await site.call("PUT", bob, { level: "BLOCKED" });
  await operator.press("Remove");
  await expect(page.getByRole("alert")).toContainText(STALE);
  await expect(operator.dialog).toContainText("Set at present: Blocked.");
});

test("a channel's and a policy's stale previews are shown anew", async ({ site, operator, page }) => {
  await site.call("PUT", "channels/tray", TRAY);
  await site.call("PUT", "devices/bob-phone", { profile: "wemos-d1", owner: "bob" });
  await site.call("POST", "devices/bob-phone/credentials");
  await operator.signIn(site, "channels/tray");
  await operator.press("Edit");
  await operator.fill({ "Least level to read": "Admin" });
  await operator.press("Review");
  await expect(operator.dialog).toContainText("bo-phone will no longer read tray.");
  await site.call("PUT", "environments/home/users/bob", { level: "BASIC" });
  await operator.press("Save");
  await expect(page.getByRole("alert")).toContainText(STALE);
  await expect(operator.dialog).toContainText("bob-phone will no longer read tray.");
  await operator.press("Save");
  await expect(page.getByText("Channel tray is saved.")).toBeVisible();

  await operator.visit("policy");
  await operator.fill({ "wemos-d1": "AES-256-GCM" });
  await operator.press("Review and save");
  await expect(operator.dialog).toContainText("1 device would change suite");
  await site.call("DELETE", "channels/tray");
  await operator.press("Save policy");
  await expect(page.getByRole("alert")).toContainText(STALE);
  await expect(operator.dialog.getByRole("row")).toHaveText([/Device/, /readings/]);
  await operator.press("Save policy");
  await expect(page.getByText("The policy is saved, and in force.")).toBeVisible();
});

test("a device that goes on taking keys is revoked at the first try", async ({ site, operator, page }) => {
  await site.call("PUT", "channels/tray", TRAY);
  await site.call("PUT", "devices/bob-phone", { profile: "esp32", owner: "bob" });
  await site.call("POST", "devices/bob-phone/credentials");
  await site.call("PUT", "environments/home/users/bob", { level: "BASIC" });
  await site.call("POST", "devices/bob-phone/seal", { topic: "tray/a", payload: "b24=" });
  await operator.signIn(site, "devices/bob-phone");
  await operator.press("Revoke credentials");
  await expect(operator.dialog).toContainText("1 key will be revoked");

  await site.call("POST", "devices/bob-phone/seal", { topic: "home/bob-phone/reading", payload: "b24=" });
  await operator.press("Revoke");

  await expect(page.getByText("The credentials of bob-phone are revoked.")).toBeVisible();
});
