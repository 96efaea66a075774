import { expect, test } from "./support/fixtures.js";

test("a site grows from nothing to 10,000 devices", async ({ fresh, operator, page }) => {
  await operator.signIn(fresh);

  await test.step("the empty console leads to an environment and a channel", async () => {
    await expect(page.getByText("No environments yet")).toBeVisible();
    await page.getByRole("button", { name: "Add an environment" }).last().click();
    await operator.fill({ Id: "campus", Type: "Public" });
    await operator.press("Save");
    await expect(page.getByText("No devices here")).toBeVisible();
    await operator.press("Add a channel");
    await operator.dialog.waitFor();
    await operator.fill({ Id: "meters", Topic: "campus/{writer}/kwh" });
    await operator.expectAccessible();
    await operator.press("Save");
    await expect(page).toHaveTitle("meters · PRISEC");
  });

  await test.step("devices are searched and paged by the gateway", async () => {
    const devices = Array.from({ length: 10_000 }, (_, n) => ({
      id: `meter-${10_000 + n}`,
      profile: "esp32",
      owner: `block-${n % 100}`,
    }));
    await fresh.call("POST", "site", { devices });
    await operator.visit("devices");
    await expect(page.getByText("1–25 of 10,000")).toBeVisible();
    await operator.press("Next");
    await expect(page.getByText("26–50 of 10,000")).toBeVisible();
    await expect(page.getByRole("row").nth(1)).toContainText("meter-10025");

    await operator.fill({ Search: "METER-199 block-42" });
    await expect(page.getByRole("row")).toHaveText([/Device/, /meter-19942/]);
    await page.reload();
    await expect(page.getByRole("row")).toHaveText([/Device/, /meter-19942/]);
    await operator.fill({ Search: "%" });
    await expect(page.getByText("No device matches")).toBeVisible();
  });

  await test.step("a missing thing and a stopped gateway are named", async () => {
    [404, "net::ERR_"].forEach((failure) => operator.expectFailure(failure));
    await operator.visit("devices/absent");
    await expect(page.getByRole("alert")).toContainText("absent");
    await fresh.stop();
    await operator.visit("channels");
    await expect(page.getByRole("alert")).toContainText("The gateway does not answer");
  });
});
