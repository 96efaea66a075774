import { expect, test } from "./support/fixtures.js";

test("a wrong token is refused, and a shared address survives signing in", async ({ site, operator, page }) => {
  operator.expectFailure(401);
  await operator.signIn(site, "devices/sensor", "not-the-token");
  await expect(page.getByRole("alert")).toContainText("wrong or has been revoked");
  await operator.expectAccessible();

  await operator.fill({ Token: ` Bearer ${site.token} ` });
  await operator.press("Sign in");
  await expect(page).toHaveTitle("sensor · PRISEC");
  await page.reload();
  await expect(page).toHaveTitle("sensor · PRISEC");

  await operator.press("Sign out");
  await expect(page).toHaveTitle("Sign in · PRISEC");
  expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain(site.token);
});

test("a token is shown once, and revoking it signs its holder out", async ({ site, operator, page }) => {
  operator.expectFailure(401);
  await operator.signIn(site, "tokens");
  await operator.press("Create a token");
  await operator.fill({ Name: "night shift" });
  await page.getByRole("checkbox", { name: "admin" }).check();
  await operator.expectAccessible();
  await operator.press("Create");
  const secret = await page.getByLabel("Secret").inputValue();
  await operator.leaveSecret();
  await expect(page.getByLabel("Secret")).toHaveCount(0);

  await operator.press("Sign out");
  await expect(page).toHaveTitle("Sign in · PRISEC");
  await operator.signIn(site, "tokens", secret);
  await operator.press("Revoke night shift");
  await expect(operator.dialog).toContainText("You are signed in with it");
  await operator.press("Revoke");
  await expect(page.getByText("Your token is no longer valid")).toBeVisible();
});

test("a token that only reads is told what it cannot do", async ({ site, operator, page }) => {
  await operator.signIn(site, "devices/sensor", await site.tokenFor("read"));
  await expect(page.getByText("This token cannot set levels, enrol devices, change the policy")).toBeVisible();
  const revoke = page.getByRole("button", { name: "Revoke credentials" });
  await expect(revoke).toBeDisabled();
  await revoke.press("Enter");
  await expect(page.getByText("This needs a token with the scope admin.")).toBeVisible();

  await operator.visit("policy");
  await page.getByLabel("AES-256-GCM", { exact: true }).uncheck();
  await expect(page.getByText("1 unsaved change, which this token cannot save")).toBeVisible();
  await operator.press("Discard");

  await operator.visit("tokens");
  await expect(page.getByText("This page needs a token with the scope admin")).toBeVisible();
});

test("a token that cannot read can still do its own work", async ({ site, operator, page }) => {
  await operator.signIn(site, "", await site.tokenFor("enrol", "presence", "device:bo-phone"));
  await operator.press("Enrol a device");
  await operator.dialog.waitFor();
  await operator.fill({ Id: "kiosk", Profile: "raspberry-pi-4" });
  await operator.press("Enrol");
  expect((await operator.download("Download JSON")).name).toBe("kiosk.json");
  await operator.press("Done");

  await operator.press("Set a user’s level");
  await operator.fill({ User: "cy", Environment: "home", Level: "Basic", "For how long": "1 hour" });
  await operator.press("Set level");
  await expect(page.getByText("cy is now Basic in home.")).toBeVisible();
  expect((await site.call("GET", "environments/home/users/cy")).ttlSeconds).toBeGreaterThan(900);

  await operator.fill({ Topic: "home/bo-phone/reading" });
  await operator.press("Check");
  await expect(page.getByText("set user bo to BASIC or higher in home")).toBeVisible();
  await operator.expectAccessible();
});
