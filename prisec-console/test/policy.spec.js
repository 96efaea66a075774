import { expect, test } from "./support/fixtures.js";

test.afterEach(({ site }) => site.call("DELETE", "policy"));

test("a policy is drafted, previewed, saved and rolled back", async ({ site, operator, page }) => {
  const [{ version }] = (await site.call("GET", "policy/versions")).items;
  await operator.signIn(site, "policy");
  await operator.fill({ "Guest in a private place": "192/128", "redmi-note-3": "CHACHA20-POLY1305" });
  await expect(page.getByLabel("Basic in a private place")).toHaveValue("192/128");
  await page.getByLabel("ACORN-128", { exact: true }).uncheck();
  await expect(page.getByRole("link", { name: "ChaCha20 Poly1305 , was AES-128-GCM" })).toHaveCount(2);

  await operator.press("Review and save");
  await expect(operator.dialog).toContainText("1 device would be locked out");
  await expect(operator.row("sensor").filter({ hasText: "SPECK128-128-CCM-8" })).toContainText("Locked out");
  await expect(operator.row("ana-phone")).toContainText("AES-256-GCMCHACHA20-POLY1305");
  await operator.expectAccessible();
  expect((await site.call("GET", "policy")).deny).toEqual([]);
  await operator.press("Save policy");

  await expect(operator.row("In force")).toContainText("Denies ACORN-128.");
  expect(await site.call("GET", "policy")).toMatchObject({
    minimum: { PRIVATE: { BASIC: { keyBits: 192, tagBits: 128 } } },
    deny: ["ACORN-128"],
    pins: { "redmi-note-3": "CHACHA20-POLY1305" },
  });

  await operator.press(`Roll back to version ${version}`);
  await operator.press("Roll back");
  await expect(operator.row("In force")).toContainText("Allows ACORN-128.");
  await expect(operator.row("In force")).toContainText(`Rollback to version ${version}`);
  await expect(operator.row("Denies ACORN-128.").first()).not.toContainText("Rollback");
  expect((await site.call("GET", "policy")).pins).toEqual({});
});

test("a rollback asks before it discards a draft", async ({ site, operator, page }) => {
  await site.call("PUT", "policy", { deny: ["LEA-128-GCM"] });
  await operator.signIn(site, "policy");
  await page.getByLabel("ACORN-128", { exact: true }).uncheck();
  const rollBack = page.getByRole("button", { name: "Roll back to version" }).first();

  await rollBack.click();
  await expect(operator.dialog).toContainText("This discards your 1 unsaved change: Denies ACORN-128.");
  await operator.press("Cancel");
  await expect(page.getByLabel("ACORN-128", { exact: true })).not.toBeChecked();

  await rollBack.click();
  await operator.press("Discard the draft and roll back");
  await expect(page.getByLabel("ACORN-128", { exact: true })).toBeChecked();
});

test("undoing an edit undoes all that followed from it", async ({ site, operator, page }) => {
  await site.call("PUT", "policy", { deny: ["RC6-128-GCM"] });
  await operator.signIn(site, "policy");
  const denied = page.getByLabel("RC6-128-GCM", { exact: true });

  await operator.fill({ Preset: "Standards only", "Guest in a private place": "256/128" });
  await expect(page.getByLabel("Basic in a public place")).toHaveValue("256/128");
  await operator.fill({ Preset: "Every suite", "Guest in a private place": "128/64" });
  await expect(denied).not.toBeChecked();
  await expect(page.getByLabel("Basic in a private place")).toHaveValue("128/64");
  await expect(page.getByLabel("Basic in a public place")).toHaveValue("192/128");
  await expect(page.getByText("unsaved change")).toHaveCount(0);

  await site.call("PUT", "policy", { preset: "standards" });
  await expect(denied).toBeDisabled();
  await operator.fill({ Preset: "Every suite" });
  await expect(page.getByLabel("LEA-128-GCM", { exact: true })).toBeChecked();
  await expect(denied).not.toBeChecked();
});

test("a long preview is paged", async ({ site, operator }) => {
  const ids = Array.from({ length: 10 }, (_, n) => `valve-${n}`);
  await site.call("POST", "site?credentials=true", {
    devices: ids.map((id) => ({ id, profile: "wemos-d1", owner: "ana" })),
  });
  await operator.signIn(site, "policy");
  await operator.fill({ "wemos-d1": "AES-256-GCM" });
  await operator.press("Review and save");
  await expect(operator.dialog).toContainText("10 devices would change suite");
  await operator.press("Next");

  await expect(operator.dialog.getByRole("row")).toHaveText([/Device/, /valve-8/, /valve-9/]);
  await operator.leave();
  await Promise.all(ids.map((id) => site.call("DELETE", `devices/${id}`)));
});

test("a draft outlives a look at another page, and overwrites nobody's change", async ({ site, operator, page }) => {
  operator.expectFailure(412);
  await operator.signIn(site, "policy");
  await operator.fill({ Preset: "Standards only" });
  await expect(page.getByLabel("RC6-128-GCM", { exact: true })).not.toBeChecked();
  await operator.settled();

  await operator.row("galaxy-core-prime").getByRole("link").first().focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/why\?profile=redmi-note-3&level=BASIC&environment=PRIVATE$/);
  await site.call("PUT", "policy", { deny: ["LEA-128-GCM"] });
  await page.goBack();

  await operator.press("Review and save");
  await operator.press("Save policy");
  await expect(page.getByRole("alert")).toContainText("Someone has saved another policy");
  expect((await site.call("GET", "policy")).deny).toEqual(["LEA-128-GCM"]);
});

test("a draft does not stand in the way of signing out", async ({ site, operator, page }) => {
  page.on("dialog", (prompt) => prompt.dismiss());
  await operator.signIn(site, "policy");
  await page.getByLabel("ACORN-128", { exact: true }).uncheck();
  await expect(page.getByText("1 unsaved change")).toBeVisible();

  await operator.press("Sign out");

  await expect(page.getByRole("heading", { name: "Sign in to PRISEC" })).toBeVisible();
});
