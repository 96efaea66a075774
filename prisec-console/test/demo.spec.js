import { expect, test } from "./support/fixtures.js";

const PAGES = [
  "",
  "policy",
  "why",
  "devices",
  "devices/owner-phone",
  "channels",
  "channels/temperature",
  "environments/apartment",
  "broker",
  "audit",
  "tokens",
];

test("the demo's devices are seen live, on pages that all can use", async ({ demo, operator, page }) => {
  await operator.signIn(demo);

  await test.step("the overview shows who is where, and what happens next", async () => {
    await expect(operator.row("thermometer")).toContainText("SPECK128-128-CCM-8");
    await expect(operator.row("visitor-phone")).toContainText("Blocked");
    await expect(page.getByText("Working")).toBeVisible();

    await demo.call("PUT", "environments/apartment/devices/thermometer", { level: "ADMIN" });
    await expect(operator.row("thermometer")).toContainText("SPECK128-256-GCM");
    const grants = page.getByRole("listitem").filter({ hasText: /Write key granted.*thermometer/ });
    await expect(grants.first()).toContainText("SPECK128-256-GCM");
  });

  await test.step("revoking states the keys that it costs", async () => {
    await operator.visit("devices/thermometer");
    await operator.press("Revoke credentials");
    await expect(operator.dialog).toContainText(/\d+ keys will be revoked for good/);
    await operator.press("Cancel");
  });

  /** @type {[colorScheme: "light" | "dark", width: number][]} */
  const looks = [
    ["light", 1280],
    ["dark", 360],
  ];
  for (const [colorScheme, width] of looks) {
    await test.step(`every page is accessible in ${colorScheme} at ${width} pixels`, async () => {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
      for (const route of PAGES) {
        await operator.visit(route);
        await operator.expectAccessible();
      }
    });
  }
});
