import { defineConfig } from "@playwright/test";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

function findChromium() {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found =
    process.env.PRISEC_CHROMIUM ??
    names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) {
    throw new Error("Chromium was not found. Put it on the PATH, or set PRISEC_CHROMIUM to its file.");
  }
  return found;
}

export default defineConfig({
  testDir: "test",
  // The tests share a gateway, and some change its policy.
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    actionTimeout: 30_000,
    launchOptions: { executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] },
    screenshot: "only-on-failure",
  },
});
