import { expect, test } from "./support/fixtures.js";

test("a review names the new members who own no device", async ({ site, operator }) => {
  await site.call("PUT", "groups/typists", { users: ["old"] });
  await operator.signIn(site, "groups/typists");
  await operator.press("Edit members");
  await operator.fill({ Members: "old\nbo\nBo\nbo-phone\nAna Silva" });
  await operator.press("Review");
  await expect(operator.dialog).toContainText("No device is owned by Bo, bo-phone, Ana, Silva.");

  await operator.press("Back");
  await operator.fill({ Members: ["bo", ...Array.from({ length: 30 }, (_, n) => `u${n}`)].join() });
  await operator.press("Review");
  await expect(operator.dialog).toContainText(/No device is owned by u0, .* and 18 more\./);
  await operator.leave();
  await site.call("DELETE", "groups/typists");
});

test("half a date is not taken for none, and a corrected one loses its error", async ({ site, operator, page }) => {
  operator.expectFailure(400);
  await operator.signIn(site, "channels/readings");
  for (const { route, label } of [
    { route: "channels/readings", label: "At (optional)" },
    { route: "audit", label: "From" },
  ]) {
    await operator.visit(route);
    await page.getByLabel(label, { exact: true }).press("1");
    await expect(page.getByRole("alert")).toContainText(`The date in “${label}” is incomplete`);
    await page.keyboard.press("Backspace");
    await expect(page.getByRole("alert")).toHaveCount(0);
  }

  await operator.visit("environments/home");
  await operator.press("Edit time zone and holidays");
  await operator.fill({ Holidays: "25/12/2027" });
  await operator.press("Save");
  await expect(page.getByRole("alert")).toContainText("Holidays[0]");
  await operator.fill({ Holidays: "2027-12-25" });
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expect(operator.dialog.getByLabel("Holidays")).not.toHaveAttribute("aria-invalid");
});
