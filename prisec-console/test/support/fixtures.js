import { test as base, expect } from "@playwright/test";
import { Gateway } from "./gateway.js";
import { Operator } from "./operator.js";

const SITE = {
  environments: { home: { type: "PRIVATE", users: { ana: "ADMIN", bo: "GUEST" }, devices: { sensor: "BASIC" } } },
  devices: {
    "ana-phone": { profile: "redmi-note-3", owner: "ana" },
    "bo-phone": { profile: "galaxy-core-prime", owner: "bo" },
    sensor: { profile: "arduino-uno", suites: ["SPECK128-128-CCM-8"] },
  },
  channels: {
    readings: { environment: "home", topic: "home/{writer}/reading", kind: "state", write: "BASIC", read: "GUEST" },
  },
};

/**
 * `site` is shared, and holds a small home. `fresh` is empty, and lasts for one test.
 * @type {import("@playwright/test").Fixtures<{ operator: Operator, fresh: Gateway, demo: Gateway }, { site: Gateway }, import("@playwright/test").PlaywrightTestArgs>}
 */
const fixtures = {
  site: [
    async ({}, use) => {
      const gateway = await Gateway.empty();
      await gateway.call("POST", "site?credentials=true", SITE);
      await use(gateway);
      await gateway.stop();
    },
    { scope: "worker" },
  ],
  fresh: async ({}, use) => {
    const gateway = await Gateway.empty();
    await use(gateway);
    await gateway.stop();
  },
  demo: async ({}, use) => {
    const gateway = await Gateway.demo();
    await use(gateway);
    await gateway.stop();
  },
  operator: async ({ page }, use) => {
    const operator = new Operator(page);
    page.on("console", (message) => {
      // A 404 is how the gateway says that a device has no enrolment code, and a browser logs it as an error.
      const saysNoCode = message.location().url.endsWith("/enrolment") && message.text().includes("status of 404");
      if (saysNoCode && operator.faults.at(-1) === message.text()) {
        operator.faults.pop();
      }
    });
    await use(operator);
    await operator.leave();
    expect(operator.faults).toEqual([]);
  },
};

export const test = base.extend(fixtures);
export { expect };
