import { expect, test } from "./support/fixtures.js";
import { answerAsProxy, holdBack, loseAnswer } from "./support/network.js";

const UNKNOWN = "The change may or may not have been made";
const SHELF = { environment: "home", topic: "shelf/#", kind: "events", write: "BASIC", read: "GUEST" };

test.beforeEach(({ operator }) => [404, 412, 502].forEach((status) => operator.expectFailure(status)));

test("a slow save outlasts Cancel, Escape and going back, and shows its failure", async ({ site, operator, page }) => {
  await operator.signIn(site, "tokens");
  await operator.visit("");
  await operator.press("Add an environment");
  await operator.fill({ Id: "home" });
  const release = await holdBack(page, "PUT", "environments/home");
  await operator.press("Save");

  await operator.press("Cancel");
  await operator.escape();
  await page.goBack();
  await expect(operator.dialog).toContainText("waiting for the gateway’s answer");
  release();

  await expect(operator.dialog.getByRole("alert")).toContainText("home exists already");
  await operator.press("Cancel");
  await expect(page.getByRole("dialog")).toHaveCount(0);
});

test("a token's secret outlasts Escape, Enter and the end of its maker's session", async ({ site, operator, page }) => {
  operator.expectFailure(401);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const maker = await site.call("POST", "tokens", { name: "maker", scopes: ["admin"] });
  await operator.signIn(site, "tokens", maker.token);
  await operator.press("Create a token");
  await operator.fill({ Name: "board" });
  await page.getByRole("checkbox", { name: /^read/ }).check();
  await operator.press("Create");
  await page.getByLabel("Secret").press("Enter");

  await operator.escape();
  await expect(operator.dialog).toContainText("You have not copied it.");
  const refused = page.waitForResponse((response) => response.status() === 401);
  await site.call("DELETE", `tokens/${maker.id}`);
  await (await refused).finished();

  await operator.press("Copy");
  await expect(operator.dialog).not.toContainText("You have not copied it.");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(await page.getByLabel("Secret").inputValue());
  await operator.press("Done");
  await expect(page.getByText("Your token is no longer valid")).toBeVisible();
});

test("an enrolment makes a whole device or none, and owns up to lost credentials", async ({ site, operator, page }) => {
  operator.expectFailure(422);
  await site.call("PUT", "policy", { deny: ["ACORN-128"] });
  await operator.signIn(site, "", await site.tokenFor("enrol"));
  await operator.press("Enrol a device");
  await operator.fill({ Id: "bell", Profile: "esp32", "Suites (optional)": "ACORN-128" });
  await operator.press("Enrol");
  await expect(operator.dialog).toContainText("no suite that the policy allows");
  await site.call("DELETE", "policy");
  await expect(site.call("GET", "devices/bell")).rejects.toThrow("NOT_FOUND");

  await loseAnswer(page, "POST", "devices");
  await operator.press("Enrol");
  await expect(operator.dialog).toContainText(UNKNOWN);
  await operator.press("Enrol");
  await expect(operator.dialog).toContainText("its credentials were lost with the answer; ask an administrator");
  await site.call("DELETE", "devices/bell");
});

test("a policy's save and rollback can be repeated when their answers are lost", async ({ site, operator, page }) => {
  await operator.signIn(site, "policy");
  await page.getByLabel("ACORN-128", { exact: true }).uncheck();
  await loseAnswer(page, "PUT", "policy");
  await operator.press("Review and save");
  await operator.press("Save policy");
  await expect(operator.dialog).toContainText(UNKNOWN);
  await operator.press("Save policy");
  await expect(page.getByText("The policy is saved, and in force.")).toBeVisible();
  await expect(operator.row("In force")).toContainText("Denies ACORN-128.");

  await loseAnswer(page, "POST", "policy/rollback");
  await page.getByRole("button", { name: "Roll back to version" }).first().click();
  await operator.press("Roll back");
  await expect(operator.dialog).toContainText(UNKNOWN);
  await operator.press("Roll back");
  await expect(page.getByText("is in force again.")).toBeVisible();
  expect((await site.call("GET", "policy")).deny).toEqual([]);
});

test("so can creating, changing and deleting a channel, even with other values", async ({ site, operator, page }) => {
  /** @param {string} method @param {string} button */
  async function tryInVain(method, button) {
    await loseAnswer(page, method, "channels/shelf");
    await operator.press(button);
    await expect(operator.dialog).toContainText(UNKNOWN);
  }

  await operator.signIn(site, "channels");
  await operator.press("Add a channel");
  await operator.fill({ Id: "shelf", Topic: "shelf/#" });
  await tryInVain("PUT", "Save");
  await operator.press("Save");
  await expect(page).toHaveTitle("shelf · PRISEC");

  await operator.press("Edit");
  await page.getByText("Restrictions").click();
  await operator.fill({ "Only these readers": "bo, ana, bo", "Only these suites": "chacha20_poly1305 aes256gcm" });
  await operator.press("Review");
  await tryInVain("PUT", "Save");
  await operator.press("Back");
  await operator.fill({ Topic: "rack/#" });
  await operator.reviewAndSave();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(await site.call("GET", "channels/shelf")).toMatchObject({ topic: "rack/#", readers: ["ana", "bo"] });

  await expect(page.getByText("rack/#", { exact: true })).toBeVisible();
  await operator.press("Delete");
  await tryInVain("DELETE", "Delete");
  await operator.press("Delete");
  await expect(page.getByText("Channel shelf is deleted.")).toBeVisible();
});

test("a save that never arrived does not pass another's change off as its own", async ({ site, operator, page }) => {
  await site.call("PUT", "environments/loft", { type: "PRIVATE" });
  await operator.signIn(site, "environments/loft");
  await operator.press("Change type");
  await operator.fill({ Type: "Public" });
  await page.route(/environments\/loft$/, (route) => answerAsProxy(route));
  await operator.press("Save");
  await expect(operator.dialog).toContainText(UNKNOWN);
  await page.unrouteAll();

  await site.call("PUT", "environments/loft", { type: "RESTRICTED" });
  await operator.press("Save");

  await expect(operator.dialog).toContainText("They set type to RESTRICTED.");
  await site.call("DELETE", "environments/loft");
});

test("every edit of a channel shows whom it affects before it is saved", async ({ site, operator }) => {
  await site.call("PUT", "channels/shelf", SHELF);
  await site.call("POST", "devices/ana-phone/seal", { topic: "shelf/a", payload: "b24=" });
  await operator.signIn(site, "channels/shelf");
  await operator.press("Edit");
  await operator.fill({ "Least level to read": "Admin" });
  await operator.press("Review");

  await expect(operator.dialog).toContainText("Least level to read: ADMIN, not GUEST.");
  await expect(operator.dialog).toContainText("bo-phone will no longer read shelf.");
  await expect(operator.dialog).toContainText("1 key will be retired.");
  await operator.expectAccessible();
  expect((await site.call("GET", "channels/shelf")).read).toBe("GUEST");
  await site.call("DELETE", "channels/shelf");
});
