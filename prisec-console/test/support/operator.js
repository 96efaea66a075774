import { expect } from "@playwright/test";
import axe from "axe-core";
import { readFile } from "node:fs/promises";

/** @typedef {import("./gateway.js").Gateway} Gateway */

/** Someone at the console. Whatever the browser complains of, or fetches from elsewhere, fails the test. */
export class Operator {
  /** @type {string[]} */
  faults = [];
  /** @type {string[]} */
  #expected = [];
  #url = "";
  #token = "";

  /** @param {import("@playwright/test").Page} page */
  constructor(page) {
    this.page = page;
    this.dialog = page.getByRole("dialog").last();
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (message) => {
      if (
        ["error", "warning"].includes(message.type()) &&
        !this.#expected.some((text) => message.text().includes(text))
      ) {
        this.faults.push(message.text());
      }
    });
    page.on("request", (request) => {
      if (!request.url().replace("blob:", "").startsWith(this.#url) || request.url().includes(this.#token)) {
        this.faults.push(`fetched ${request.url()}`);
      }
    });
  }

  /** @param {number | string} failure a browser logs each request that fails, even when the test means it to */
  expectFailure(failure) {
    this.#expected.push(typeof failure === "number" ? `responded with a status of ${failure}` : failure);
  }

  /** @param {Gateway} gateway */
  async signIn(gateway, route = "", token = gateway.token) {
    this.#url = gateway.url;
    this.#token = token;
    await this.page.goto(`${gateway.url}/#/${route}`);
    await this.page.getByLabel("Token").fill(token);
    await this.page.keyboard.press("Enter");
  }

  /** @param {string} route */
  async visit(route) {
    await this.page.getByRole("navigation").waitFor();
    await this.page.goto(`${this.#url}/#/${route}`);
    await this.settled();
  }

  /** Before a test deletes what the page shows: the page may still be fetching it, and would get a 404. */
  async leave() {
    if (!this.page.isClosed()) {
      await this.page.unrouteAll({ behavior: "ignoreErrors" });
      await this.page.close();
    }
  }

  async settled() {
    await this.page.getByRole("heading", { level: 1 }).waitFor();
    await expect(this.page.locator(".skeleton, [aria-busy=true], canvas:not([width])")).toHaveCount(0);
  }

  /** @param {string} name of a button in the open dialog, or else in the page */
  async press(name) {
    await this.page
      .locator("dialog:last-of-type, body:not(:has(dialog))")
      .getByRole("button", { name, exact: true })
      .click();
  }

  async reviewAndSave() {
    await this.press("Review");
    await this.press("Save");
  }

  /** Three times, since a browser lets a page refuse only the first. */
  async escape() {
    for (let presses = 0; presses < 3; presses++) {
      await this.page.keyboard.press("Escape");
      await this.page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
    }
  }

  /** Closes the dialog of a secret that has been neither copied nor downloaded. */
  async leaveSecret() {
    await this.press("Done");
    await this.press("Done");
  }

  /** @param {Record<string, string>} values by their labels, in the open dialog or else in the page */
  async fill(values) {
    for (const [label, value] of Object.entries(values)) {
      const place = this.page.locator("dialog:last-of-type, body:not(:has(dialog))");
      const control = place.getByLabel(label, { exact: true }).and(this.page.locator("input, select, textarea"));
      const isList = await control.evaluate((element) => element instanceof HTMLSelectElement);
      await (isList ? control.selectOption(value) : control.fill(value));
    }
  }

  /** @param {string} text */
  row(text) {
    return this.page.getByRole("row").filter({ hasText: text });
  }

  /** @param {string} button */
  async download(button) {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.press(button)]);
    return { name: file.suggestedFilename(), text: await readFile(await file.path(), "utf8") };
  }

  /** Axe finds nothing against WCAG or its best practices, and the page does not scroll sideways. */
  async expectAccessible() {
    await this.settled();
    if (!(await this.page.evaluate(() => "axe" in window))) {
      await this.page.evaluate(axe.source);
    }
    /** @type {import("axe-core").AxeResults} */
    const { violations } = await this.page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    expect.soft(found, this.page.url()).toEqual([]);
    const overflow = await this.page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    expect.soft(overflow, this.page.url()).toBeLessThanOrEqual(0);
  }
}
