import { expect, test } from "./support/fixtures.js";

test("a decision comes with its charts and reasons, at an address that can be shared", async ({
  site,
  operator,
  page,
}) => {
  await operator.signIn(site, "why");
  await expect(page.getByRole("heading", { name: "SPECK128-128-CCM-8" })).toBeVisible();
  await operator.fill({ Level: "Admin", "Message, bytes": "64" });
  await expect(page.getByRole("heading", { name: "Cost of one message of 64 B" })).toBeVisible();
  await operator.press("Describe its battery and radio");
  await operator.fill({ "Battery, mAh": "2,000", Radio: "LoRa" });
  await expect(page.getByText(/Estimated battery life: at most [\d.,]+ days/)).toBeVisible();

  await page.reload();
  const profile = { base: "arduino-uno", batteryMah: 2000, radio: "lora" };
  const question = { profile, level: "ADMIN", environment: "PRIVATE", bytes: 64, intervalSeconds: 60 };
  /** @type {Api.Selection} */
  const { suite, why, candidates } = await site.call("POST", "selections", question);
  await expect(page.getByText(why)).toBeVisible();
  await expect(page.getByText(candidates[1]?.reason ?? "a rival")).toBeVisible();
  await expect(page.getByRole("link", { name: /CBOR is Greener than JSON/ })).toBeVisible();
  await operator.expectAccessible();
  for (const name of [`Time: ${suite}`, `Energy: ${suite}`, "Energy against message size"]) {
    expect(await page.getByRole("img", { name }).evaluate(paintedShare)).toBeGreaterThan(0.02);
  }

  const time = page.getByRole("img", { name: `Time: ${suite}` });
  const withRadio = await time.getAttribute("aria-label");
  await page.getByLabel("Count the radio").uncheck();
  await expect(time).not.toHaveAttribute("aria-label", withRadio ?? "");
});

test("a device that is described gets an answer, or what would help", async ({ site, operator, page }) => {
  [400, 422].forEach((status) => operator.expectFailure(status));
  await operator.signIn(site, "why");
  await operator.fill({ Device: "Describe your own…", Architecture: "ARMv8", "AES instructions": "Yes" });
  await expect(page.getByRole("heading", { name: "AES-128-GCM" })).toBeVisible();

  await operator.fill({ "Message, bytes": "1,5" });
  await expect(page.getByRole("alert")).toHaveText(/^Message, bytes: expected a whole number/);
  await expect(page.locator("[aria-invalid=true]")).toHaveAccessibleName("Message, bytes");

  await operator.visit("why?profile=esp32&bytes=100&maxFrameBytes=51");
  await expect(page.getByText("No suite is possible")).toBeVisible();
});

test("a fault in the question marks its field until it is mended", async ({ site, operator, page }) => {
  [400, 404].forEach((status) => operator.expectFailure(status));
  await operator.signIn(site);
  const faults = {
    "profile=enrolled&device=absent": "Device id",
    "ramBytes=lots": "RAM, bytes",
    "profile=uno": "Device",
  };
  for (const [query, label] of Object.entries(faults)) {
    await operator.visit(`why?${query}`);
    await expect(page.locator("[aria-invalid=true]")).toHaveAccessibleName(label);
    await expect(page.getByRole("alert")).toHaveText(new RegExp(`^${label}: `));
    await expect(page.getByRole("alert")).not.toContainText(/profile\.base|Try again/i);
  }

  await operator.fill({ Device: "esp32" });
  await expect(page.getByText("The gateway chooses", { exact: true })).toBeVisible();
  await expect(page.locator("[aria-invalid]")).toHaveCount(0);
});

test("the worked example has a battery life and its charts", async ({ site, operator, page }) => {
  await operator.signIn(site, "why");
  await page.getByRole("link", { name: "an Arduino UNO on LoRa with 2,000 mAh" }).click();

  await expect(page.getByText(/Estimated battery life/)).toBeVisible();
  for (const name of [/^Time: /, /^Energy: /, /against message size/]) {
    await expect(page.getByRole("img", { name })).toBeVisible();
  }
});

test("an uploaded calibration decides, and a faulty one is named by line", async ({ site, operator, page }) => {
  /** @param {string} suite */
  async function upload(suite) {
    const csv = `suite;bytes;sealNanos;openNanos\r\nAES-256-GCM;1024;900;900\r\n${suite};1024;300;300\r\n`;
    const buffer = Buffer.from(`\uFEFF${csv}`, "utf16le");
    await page.getByLabel("CSV file").setInputFiles({ name: "times.csv", mimeType: "text/csv", buffer });
    await operator.press("Upload");
  }

  operator.expectFailure(400);
  await operator.signIn(site, "devices/ana-phone");
  await operator.press("Why this cipher? In home");
  await expect(page.getByRole("heading", { name: "AES-256-GCM" })).toBeVisible();
  await operator.press("Upload a calibration");
  await upload("LEA-256-GMC");
  await expect(operator.dialog).toContainText("Line 3");
  await upload("LEA-256-GCM");
  await expect(page.getByRole("heading", { name: "LEA-256-GCM" })).toBeVisible();

  await operator.press("Remove the device’s calibration");
  await operator.press("Remove");
  await expect(page.getByRole("heading", { name: "AES-256-GCM" })).toBeVisible();
});

test("the calibration card says whether an upload counts for this question", async ({ site, operator, page }) => {
  const upload = (/** @type {string} */ rows) =>
    site.call("PUT", "profiles/esp32/evidence", `suite,bytes,sealNanos,openNanos\n${rows}`);
  await upload("AES-128-GCM,64,1,1");
  await operator.signIn(site, "why?profile=esp32&level=ADMIN&bytes=64");
  await expect(page.getByText("The ranking does not use the figures uploaded for profile esp32.")).toBeVisible();

  await upload("AES-256-GCM,64,900,900\nLEA-256-GCM,64,300,300");
  await expect(page.getByText("The ranking uses the figures uploaded for profile esp32.")).toBeVisible();
  await site.call("DELETE", "profiles/esp32/evidence");
});

test("a battery's voltage can be entered, and counts", async ({ site, operator, page }) => {
  await operator.signIn(site, "why?profile=arduino-uno&radio=lora&batteryMah=2000");
  await expect(page.getByText("set “Battery, mV” in the profile")).toBeVisible();
  const usual = await page.locator(".estimate").innerText();

  await operator.fill({ "Battery, mV": "1500" });

  await expect(page.locator(".estimate")).not.toHaveText(usual);
  await expect(page.getByText("set “Battery, mV” in the profile")).toHaveCount(0);
});

/** @param {HTMLCanvasElement} canvas */
function paintedShare(canvas) {
  const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
  return [...pixels].filter((value, index) => index % 4 === 3 && value > 0).length / (canvas.width * canvas.height);
}
