import { expect, test } from "./support/fixtures.js";

const VAULT = { environment: "home", topic: "vault/#", kind: "events", write: "ADMIN", read: "ADMIN" };

test("a stale edit of a channel keeps the other tab's change and what was typed", async ({ site, operator, page }) => {
  operator.expectFailure(412);
  await site.call("PUT", "channels/vault", VAULT);
  await operator.signIn(site, "channels/vault");
  await operator.press("Edit");
  await operator.dialog.waitFor();
  await operator.fill({ "Least level to write": "Basic" });
  await site.call("PUT", "channels/vault", { ...VAULT, readers: ["ana"] });
  await operator.reviewAndSave();

  await expect(page.getByRole("alert")).toContainText("They set readers to ana.");
  await expect(page.getByRole("dialog")).toHaveCount(1);
  await operator.expectAccessible();
  expect((await site.call("GET", "channels/vault")).write).toBe("ADMIN");
  await operator.reviewAndSave();

  await expect(page.getByText("Channel vault is saved.")).toBeVisible();
  expect(await site.call("GET", "channels/vault")).toMatchObject({ write: "BASIC", readers: ["ana"] });
  await operator.leave();
  await site.call("DELETE", "channels/vault");
});

test("a stale tab neither deletes a changed channel nor brings a deleted one back", async ({ site, operator }) => {
  [404, 412].forEach((status) => operator.expectFailure(status));
  await site.call("PUT", "channels/vault", VAULT);
  await operator.signIn(site, "channels/vault");
  await operator.press("Delete");
  await site.call("PUT", "channels/vault", { ...VAULT, read: "BASIC" });
  await operator.press("Delete");
  await expect(operator.dialog).toContainText("Someone has changed it meanwhile");
  await operator.press("Cancel");

  await operator.press("Edit");
  await operator.dialog.waitFor();
  await operator.fill({ Topic: "safe/#" });
  await site.call("DELETE", "channels/vault");
  await operator.reviewAndSave();

  await expect(operator.dialog).toContainText("Someone has deleted it");
  await operator.press("Back");
  await expect(operator.dialog.getByLabel("Topic")).toHaveValue("safe/#");
  await expect(site.call("GET", "channels/vault")).rejects.toThrow("NOT_FOUND");
});

test("stale edits of a device and an environment are explained too", async ({ site, operator, page }) => {
  operator.expectFailure(412);
  await site.call("PUT", "devices/meter", { profile: "esp32", owner: "ana" });
  await site.call("PUT", "environments/shed", { type: "PRIVATE" });
  await operator.signIn(site, "devices/meter");
  await operator.press("Edit");
  await operator.dialog.waitFor();
  await operator.fill({ Profile: "wemos-d1" });
  await site.call("PUT", "devices/meter", { profile: "esp32", owner: "bo" });
  await operator.reviewAndSave();
  await expect(page.getByRole("alert")).toContainText("They set owner to bo.");
  await operator.reviewAndSave();
  await expect(page.getByText("meter is saved.")).toBeVisible();
  expect(await site.call("GET", "devices/meter")).toMatchObject({ profile: "wemos-d1", owner: "bo" });

  await operator.visit("environments/shed");
  await operator.press("Change type");
  await operator.fill({ Type: "Public" });
  await site.call("PUT", "environments/shed", { type: "RESTRICTED" });
  await operator.press("Save");
  await expect(page.getByRole("alert")).toContainText("They set type to RESTRICTED.");
  await expect(operator.dialog.getByLabel("Type", { exact: true })).toHaveValue("PUBLIC");
  await operator.leave();
  await site.call("DELETE", "devices/meter");
  await site.call("DELETE", "environments/shed");
});

test("a timed level says what follows it", async ({ site, operator, page }) => {
  await site.call("PUT", "environments/home/users/eve", { level: "ADVANCED" });
  await operator.signIn(site, "environments/home");
  await operator.press("Change the level of eve");
  await operator.fill({ "For how long": "1 hour" });
  await expect(operator.dialog).toContainText("what counts is Blocked (no level).");
  await operator.fill({ Level: "Guest" });
  await expect(operator.dialog).toContainText("what counts is Advanced (the standing level).");
  await operator.press("Set level");

  await expect(page.getByText("Afterwards: Advanced (the standing level).")).toBeVisible();
  await expect(operator.row("Advanced (the standing level)")).toContainText("eve");
  await site.call("DELETE", "environments/home/users/eve");
});

test("deleting a device says what goes, and its empty list opens only when asked", async ({ site, operator, page }) => {
  operator.expectFailure(404);
  await site.call("PUT", "devices/safe", { profile: "esp32" });
  await site.call("PUT", "channels/vault", { ...VAULT, readers: ["safe"] });
  await site.tokenFor("device:safe");
  await operator.signIn(site, "devices/safe");
  await operator.press("Delete");
  await expect(operator.dialog).toContainText("the readers of channel vault, which then admit nobody");
  await expect(operator.dialog).toContainText("the token 'device:safe'");
  await expect(operator.dialog).toContainText("its retained values and its sessions go too");
  await operator.expectAccessible();
  await operator.press("Delete");
  await expect(page.getByText("safe is deleted.")).toBeVisible();

  await operator.visit("channels/vault");
  await expect(page.getByText("Nobody", { exact: true })).toBeVisible();
  await operator.press("Edit");
  await page.getByText("Restrictions").click();
  await page.getByLabel("Admit no readers while the list is blank").uncheck();
  await operator.reviewAndSave();
  await expect(page.getByText("Channel vault is saved.")).toBeVisible();
  expect(await site.call("GET", "channels/vault")).not.toHaveProperty("readers");
  await operator.leave();
  await site.call("DELETE", "channels/vault");
});

test("a token enrols devices only for the owners that it was made with", async ({ site, operator, page }) => {
  operator.expectFailure(403);
  await operator.signIn(site, "tokens");
  await operator.press("Create a token");
  await operator.fill({ Name: "front desk", "Owners (optional)": "bo" });
  await page.getByRole("checkbox", { name: "enrol" }).check();
  await operator.press("Create");
  const secret = await page.getByLabel("Secret").inputValue();
  await operator.leaveSecret();
  await expect(operator.row("front desk")).toContainText("Owners: bo");

  await operator.press("Sign out");
  await expect(page).toHaveTitle("Sign in · PRISEC");
  await operator.signIn(site, "", secret);
  await operator.press("Enrol a device");
  await expect(operator.dialog).toContainText("This token may name bo.");
  await operator.fill({ Id: "intruder", Profile: "esp32", "Owner (optional)": "ana" });
  await operator.press("Enrol");
  await expect(operator.dialog).toContainText("may not name the owner ana");
});
