import { parse } from "csv-parse/sync";
import { expect, test } from "./support/fixtures.js";

const MARKUP = `<img src=x onerror="alert('x')">`;
const FORMULA = '=cmd("küche",1)';

test("hostile names stay text in pages and in the CSV", async ({ site, operator, page }) => {
  const channel = { environment: "home", kind: "events", write: "GUEST", read: "GUEST" };
  await site.call("POST", "tokens", { name: MARKUP, scopes: ["read"] });
  await site.call("PUT", "devices/odd", { profile: { name: MARKUP, architecture: "avr", aesInstructions: false } });
  await site.call("PUT", "channels/markup", { ...channel, topic: `${MARKUP}/#`, except: [`${MARKUP}/${MARKUP}`] });
  await site.call("PUT", "channels/formula", { ...channel, topic: FORMULA });
  await site.call("DELETE", "channels/formula");
  await operator.signIn(site, "policy");

  for (const route of ["tokens", "devices", "devices/odd", "channels", "channels/markup", "audit"]) {
    await operator.visit(route);
    await expect(page.getByRole("main")).toContainText("<img src=x onerror=");
    await expect(page.locator("main img")).toHaveCount(0);
  }

  await operator.fill({ Channel: "formula", Type: "Change" });
  await expect(page.getByRole("row")).toHaveText([/Event/, /Channel deleted/, /Channel saved/]);
  /** @type {Record<string, string>[]} */
  const rows = parse((await operator.download("Export as CSV")).text, { bom: true, columns: true });
  expect(rows.map(({ code }) => code)).toEqual(["CHANNEL_DELETED", "CHANNEL_SAVED"]);
  expect(rows[0]?.detail).toBe(`'${FORMULA}`);

  await operator.fill({ To: "2001-01-01" });
  await expect(page.getByText("No events match")).toBeVisible();
  await operator.leave();
  await site.call("DELETE", "channels/markup");
});

test("a name cannot turn the text around it", async ({ site, operator, page }) => {
  await site.call("POST", "tokens", { name: "ci\u202Ebot", scopes: ["read"] });
  await operator.signIn(site, "tokens");
  await page.getByRole("button", { name: /^Revoke ci.bot/ }).click();
  await expect(operator.dialog.getByRole("heading")).toHaveText("Revoke ci\\u202ebot?");
  await operator.press("Revoke");
  await expect(page.getByText("Token ci\\u202ebot is revoked.")).toBeVisible();

  await operator.visit("audit");
  await expect(page.getByRole("main")).toContainText("ci\\u202ebot");
  expect(await page.locator("body").textContent()).not.toContain("\u202E");
});

test("the browser itself refuses to turn text into markup", async ({ site, operator, page }) => {
  operator.expectFailure("TrustedHTML");
  await operator.signIn(site);

  const parsing = page.evaluate((markup) => document.createRange().createContextualFragment(markup), MARKUP);

  await expect(parsing).rejects.toThrow("TrustedHTML");
});
