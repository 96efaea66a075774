import { expect, test } from "./support/fixtures.js";

const LAMPS = { environment: "home", topic: "lamps/#", kind: "state", write: "BASIC", read: "GUEST" };

test("an unproven channel is named, and turning proofs on shows its cost first", async ({ fresh, operator, page }) => {
  await fresh.call("POST", "site?credentials=true", {
    environments: { home: { type: "PRIVATE", devices: { lamp: "BASIC", meter: "BASIC", phone: "GUEST" } } },
    devices: {
      lamp: { profile: "esp32" },
      meter: { profile: "esp32", reportTopic: "lamps/meter" },
      phone: { profile: "redmi-note-3" },
    },
    channels: { lamps: { ...LAMPS, proveWriter: false }, notes: { ...LAMPS, topic: "notes/#" } },
  });
  await fresh.call("POST", "devices/lamp/seal", { topic: "lamps/hall", payload: "b24=", retained: true });
  const warning = page.locator(".notice", { hasText: "reader can seal in a writer’s name" });

  await test.step("the overview and the list name it", async () => {
    await operator.signIn(fresh);
    await expect(warning.getByRole("link")).toHaveText(["lamps"]);
    await operator.expectAccessible();
    await operator.visit("channels");
    await expect(operator.row("lamps/#")).toContainText("Not proven");
    await expect(operator.row("notes/#")).toContainText(/2 tags\d+ bytes/);
  });

  await test.step("its page tells the devices apart", async () => {
    await operator.visit("channels/lamps");
    await expect(warning).toBeVisible();
    await expect(operator.row("Has not asked")).toHaveText([/^lampWriter, reader/, /^phoneReader/]);
    await page.getByText("Need not ask: 1 device").click();
    await expect(operator.row("Send-only")).toContainText("meter");
    await operator.expectAccessible();
  });

  await test.step("the preview saves nothing until it is confirmed", async () => {
    await operator.press("Edit");
    await page.getByLabel("Prove each message’s writer").check();
    for (const answer of ["Back", "Save"]) {
      await operator.press("Review");
      await expect(operator.dialog).toContainText("revokes 1 plain key of channel lamps");
      await expect(operator.dialog).toContainText(/NEEDS_PROOF.*: lamp, phone\./);
      await operator.expectAccessible();
      expect(await fresh.call("GET", "channels/lamps")).toMatchObject({ proveWriter: false });
      await operator.press(answer);
    }
    await expect(operator.row("Each message carries")).toContainText(/2 tags.*next for lamp/);
    expect((await fresh.call("GET", "keys")).items).toMatchObject([{ state: "REVOKED", cause: "BECAME_PROVEN" }]);
    await operator.expectAccessible();
    await operator.visit("");
    await expect(page.getByText("Key revoked: proofs were turned on")).toBeVisible();
    await expect(warning).toHaveCount(0);
  });
});

test("a new channel has proofs, and turning them off asks first", async ({ site, operator, page }) => {
  await operator.signIn(site, "channels");
  await operator.press("Add a channel");
  await operator.fill({ Id: "lamps", Topic: "lamps/#" });
  await operator.press("Save");
  await expect(operator.row("Each message carries")).toBeVisible();

  await operator.press("Edit");
  await page.getByLabel("Prove each message’s writer").uncheck();
  await operator.press("Review");
  await expect(operator.dialog).toContainText("any reader of channel lamps can seal in a writer's name");
  await operator.press("Save");
  await expect(page.getByText("Any reader can seal in a writer’s name.", { exact: true })).toBeVisible();
  expect(await site.call("GET", "channels/lamps")).toMatchObject({ proveWriter: false });
  await operator.leave();
  await site.call("DELETE", "channels/lamps");
});

test("the check of a topic says which proof the device’s messages carry", async ({ site, operator, page }) => {
  await operator.signIn(site, "devices/sensor");
  await operator.fill({ Topic: "home/sensor/reading" });
  await operator.press("Check");
  await expect(page.locator(".notice", { hasText: "It can write" })).toContainText("in 16 bytes");
});
