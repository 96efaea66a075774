import jsQR from "jsqr";
import mqtt from "mqtt";
import { createCipheriv } from "node:crypto";
import { expect, test } from "./support/fixtures.js";
import { GATEWAY, loseAnswer } from "./support/network.js";

/**
 * Reads the QR code from a picture of the screen, with a decoder that shares nothing with the gateway's encoder.
 * @param {import("@playwright/test").Page} page
 */
async function scan(page) {
  const picture = await page.getByRole("img", { name: "QR code" }).screenshot();
  const { width, height, pixels } = await page.evaluate(async (base64) => {
    const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
    const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
    context?.drawImage(bitmap, 0, 0);
    const data = context?.getImageData(0, 0, bitmap.width, bitmap.height).data;
    return { width: bitmap.width, height: bitmap.height, pixels: data ?? new Uint8ClampedArray() };
  }, picture.toString("base64"));
  return jsQR.default(pixels, width, height, { inversionAttempts: "dontInvert" })?.data ?? "";
}

/**
 * Does what a device does with an invitation.
 * @param {import("./support/gateway.js").Gateway} site
 * @param {string} invitation
 */
function redeem(site, invitation) {
  const [, url, code] = /^prisec\+(.+)\/enrol\/([^/]+)$/.exec(invitation) ?? [];
  expect(url).toBe(site.url);
  return fetch(`${url}/api/v1/enrol`, { method: "POST", body: JSON.stringify({ code, profile: "esp32" }) });
}

/**
 * @param {import("./support/gateway.js").Gateway} site
 * @param {{ device: string, mqttPassword: string }} credentials
 */
async function logIn(site, { device, mqttPassword }) {
  const client = await mqtt.connectAsync(site.mqttUrl, {
    username: device,
    password: mqttPassword,
    reconnectPeriod: 0,
  });
  await client.endAsync();
}

test("a device enrols with the QR code on the screen, and keeps its profile auto", async ({ site, operator, page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 360, height: 800 });
  await operator.signIn(site, "devices");
  await operator.press("Enrol a device");
  await operator.dialog.waitFor();
  await operator.fill({ Id: "tablet", Profile: "auto" });
  await expect(page.getByLabel("From a file")).toBeDisabled();
  await operator.press("Enrol");

  await expect(operator.dialog).toContainText(/only on the gateway’s own machine.*Over plain http/);
  await operator.fill({ "Gateway’s address": "https://gateway.example" });
  await expect(operator.dialog).not.toContainText(/own machine|plain http/);
  await operator.fill({ "Gateway’s address": site.url });
  await operator.expectAccessible();
  await operator.press("Issue");
  await expect(operator.dialog).toContainText("expires in 10 min");
  await operator.escape();
  await expect(operator.dialog).toContainText("You have not copied it.");
  await operator.expectAccessible();

  const invitation = await scan(page);
  await expect(page.getByLabel("Invitation", { exact: true })).toHaveValue(invitation);
  const credentials = await (await redeem(site, invitation)).json();
  await expect(operator.dialog).toContainText("the answer was probably lost");
  await expect(page.getByRole("img", { name: "QR code" })).toHaveCount(0);
  await logIn(site, credentials);
  await expect(operator.dialog).toContainText("Enrolled");
  await operator.press("Done");

  await operator.press("Edit");
  await operator.dialog.waitFor();
  await operator.fill({ "Owner (optional)": "bo" });
  await operator.reviewAndSave();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  const reported = { id: "tablet", owner: "bo", profile: "esp32", profileReported: true };
  expect(await site.call("GET", "devices/tablet")).toEqual(reported);

  await operator.press("Edit");
  await operator.dialog.waitFor();
  await operator.fill({ Profile: "esp32" });
  await operator.press("Review");
  await expect(operator.dialog).toContainText("Enrolling will no longer change its profile.");
  await operator.press("Save");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(await site.call("GET", "devices/tablet")).not.toHaveProperty("profileReported");

  await operator.press("Edit");
  await operator.dialog.waitFor();
  await operator.fill({ Profile: "auto" });
  await operator.reviewAndSave();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(await site.call("GET", "devices/tablet")).toEqual(reported);
  await operator.leave();
  await site.call("DELETE", "devices/tablet");
});

test("an enrol token's codes are lost, cancelled and replaced", async ({ site, operator, page }) => {
  [502, "ERR_FAILED"].forEach((failure) => operator.expectFailure(failure));
  const id = "w".repeat(64);
  const fingerprint = "ab".repeat(32);
  const invitation = page.getByLabel("Invitation", { exact: true });
  await operator.signIn(site, "", await site.tokenFor("enrol"));
  await operator.press("Enrol a device");
  await operator.dialog.waitFor();
  await operator.fill({ Id: id, Profile: "esp32" });
  await page.getByLabel("With a code").check();
  await operator.press("Enrol");
  await loseAnswer(page, "POST", `devices/${id}/enrolment`);
  await operator.press("Issue");
  await expect(operator.dialog).toContainText("nobody has the new code");
  await operator.press("Cancel");

  await operator.press("Issue an enrolment code");
  await operator.fill({ Device: id });
  await operator.press("Issue");
  const cancelled = await invitation.inputValue();
  await operator.press("Cancel the code");
  await operator.press("Cancel the code");
  await expect(operator.dialog).toContainText("This code has ended");
  expect((await redeem(site, cancelled)).status).toBe(401);

  await operator.press("Issue another");
  const address = "https://gateway.example:8443";
  await operator.fill({ "Gateway’s address": address, "Certificate’s fingerprint (optional)": fingerprint });
  await operator.press("Issue");
  await expect(operator.dialog).toContainText(fingerprint);
  await expect(page.getByRole("dialog")).toHaveCount(1);
  expect(await scan(page)).toMatch(new RegExp(`^prisec\\+${address}/enrol/[-0-9A-Z]+/${fingerprint}$`));
  await operator.expectAccessible();

  await page.route(GATEWAY, (route) => route.abort());
  await expect(operator.dialog).toContainText("What follows may be out of date.");
  await site.call("POST", `devices/${id}/enrolment`);
  await page.unrouteAll();
  await expect(operator.dialog).toContainText("Another code has been issued");
  await expect(invitation).toHaveCount(0);
  await operator.leave();
  await site.call("DELETE", `devices/${id}`);
});

test("the credentials show the suites that the device's client declares", async ({ site, operator, page }) => {
  const { number, upKey, mqttPassword } = await site.call("POST", "devices", { id: "script", profile: "esp32" });
  await operator.signIn(site, "devices/script");
  await expect(page.getByText("Suite of its link")).toBeVisible();
  await expect(page.getByText("Suites of its client")).toHaveCount(0);

  // A LISTEN to "#" with only AES-192-GCM, as the first request of run 0.
  const listen = Buffer.from("0401230102", "hex");
  const header = Buffer.from([0xb2, ...(number < 128 ? [number] : [number | 128, number >> 7]), 0, 0]);
  const cipher = createCipheriv("chacha20-poly1305", Buffer.from(upKey, "hex"), Buffer.alloc(12));
  cipher.setAAD(header, { plaintextLength: listen.length });
  const frame = Buffer.concat([header, cipher.update(listen), cipher.final(), cipher.getAuthTag()]);
  const login = { username: "script", password: mqttPassword, reconnectPeriod: 0 };
  const client = await mqtt.connectAsync(site.mqttUrl, login);
  await client.publishAsync("prisec/script/up", frame, { qos: 1 }).finally(() => client.endAsync());

  await expect(page.getByText("Suites of its client").locator("..")).toContainText("AES-192-GCM");
  await operator.leave();
  await site.call("DELETE", "devices/script");
});

test("a rotation is pending until its first use, and a replacement is not", async ({ site, operator, page }) => {
  const old = await site.call("POST", "devices", { id: "pump", profile: "esp32" });
  await site.call("POST", "devices/pump/enrolment", { ttlSeconds: 1 });
  await operator.signIn(site, "devices/pump");
  await operator.press("Rotate");
  await expect(operator.dialog).toContainText("This is no answer to a theft.");
  await operator.expectAccessible();
  await operator.press("Rotate");
  const rotated = JSON.parse((await operator.download("Download JSON")).text);
  await operator.press("Done");
  await expect(page.getByText("A rotation is pending")).toBeVisible();
  await expect(page.getByText("The code has expired")).toBeVisible();
  await logIn(site, old);
  await logIn(site, rotated);
  await expect(page.getByText("A rotation is pending")).toHaveCount(0);

  await expect(page.getByRole("button", { name: /^Replace/ })).toHaveCount(1);
  await operator.press("Replace at once");
  await expect(operator.dialog).toContainText("Do this after a theft");
  await operator.press("Replace");
  await page.getByRole("heading", { name: "Credentials for pump" }).waitFor();
  await expect(logIn(site, rotated)).rejects.toThrow("Connection refused");
  await operator.leave();
  await site.call("DELETE", "devices/pump");
});
