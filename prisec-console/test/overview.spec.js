import { expect, test } from "./support/fixtures.js";

test("a gateway that does not answer gets one banner, until it is back", async ({ site, operator, page }) => {
  operator.expectFailure("net::ERR_");
  await operator.signIn(site, "channels");
  await operator.settled();
  await page.route(/\/(api|actuator)\//, (route) => route.abort());

  await operator.visit("");
  await expect(page.getByRole("alert")).toHaveText([/The gateway does not answer/]);

  await page.unrouteAll();
  await expect(operator.row("ana-phone")).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);
});
