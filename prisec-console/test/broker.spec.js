import { test as base, expect } from "./support/fixtures.js";
import { Gateway } from "./support/gateway.js";
import { shiftGatewayClock } from "./support/network.js";
import { enrol, MOSQUITTO, startMosquitto } from "./support/mqtt.js";

/** @typedef {Awaited<ReturnType<typeof enrol>>} Device */
/** @typedef {{ gateway: Gateway, lamp: Device, meter: Device }} Home */

const MARKUP = `<img src=x onerror="alert('x')">`;
const CHANNEL = { environment: "home", topic: "home/#", kind: "state", write: "BASIC", read: "BASIC" };

/** @type {import("@playwright/test").Fixtures<{ home: Home }, { embedded: Gateway }>} */
const fixtures = {
  embedded: [
    async ({}, use) => {
      const limits = ["--set", "prisec.limits.retained-values=1100", "--set", "prisec.limits.queued-messages=20"];
      const gateway = await Gateway.empty(["--mqtt-port", "0", ...limits]);
      await gateway.call("PUT", "environments/home", { type: "PRIVATE" });
      await gateway.call("PUT", "channels/all", CHANNEL);
      await use(gateway);
      await gateway.stop();
    },
    { scope: "worker" },
  ],
  home: async ({ embedded: gateway }, use) => {
    await use({ gateway, lamp: await enrol(gateway, "lamp"), meter: await enrol(gateway, "meter") });
    await gateway.call("DELETE", "devices/lamp");
    await gateway.call("DELETE", "devices/meter");
    await expect.poll(async () => [await topicsOf(gateway), await clientIdsOf(gateway)].flat()).toEqual([]);
  },
};
const test = base.extend(fixtures);

/** @param {Gateway} gateway */
async function topicsOf(gateway) {
  const { items } = await gateway.call("GET", "broker/retained");
  return items.map((/** @type {Api.Retained} */ { topic }) => topic);
}

/** @param {Gateway} gateway */
async function clientIdsOf(gateway) {
  const { items } = await gateway.call("GET", "broker/sessions");
  return items.map((/** @type {Api.Session} */ { device, clientId }) => `${device} ${clientId}`);
}

/** @param {number} length */
function numbered(length) {
  return Array.from({ length }, (_, index) => `home/${String(index).padStart(4, "0")}/power`);
}

test("clearing by a filter and a writer counts every page, and spares the rest", async ({ home, operator, page }) => {
  await home.meter.retain(...numbered(1005), "home/meter/state");
  await home.lamp.retain("home/lamp/power");
  await operator.signIn(home.gateway, "broker");
  await operator.fill({ "Topic filter": "home/+/power", Writer: "lamp" });
  await expect(operator.row("home/")).toHaveText([/home\/lamp\/powerlamp5 B\d+ s/]);

  await operator.fill({ Writer: "meter" });
  await expect(operator.row("home/")).toHaveCount(10);
  await page.reload();
  await expect(page.getByLabel("Topic filter")).toHaveValue("home/+/power");
  await operator.press("Next");
  await expect(operator.row("home/").first()).toContainText("home/0010/power");
  await operator.press("Clear matching topics");
  await expect(operator.dialog).toContainText(/Clear 1,005 retained topics\?.*meter.*4\.91 KiB.*0000.*and 1,000 more/);
  await operator.expectAccessible();
  await operator.press("Cancel");
  expect(await topicsOf(home.gateway)).toContain("home/0000/power");

  await operator.press("Clear matching topics");
  await operator.press("Clear");
  await expect(page.getByText("Cleared 1,005 retained topics.")).toBeVisible();
  await expect(page.getByText("No retained topic matches")).toBeVisible();
  expect(await topicsOf(home.gateway)).toEqual(["home/lamp/power", "home/meter/state"]);

  await operator.visit("broker");
  await operator.press("Clear all topics");
  await expect(operator.dialog).toContainText("Clear 2 retained topics?");
  await operator.press("Clear");
  await expect(page.getByText("No retained topics")).toBeVisible();
  await operator.visit("audit");
  await expect(operator.row("1005 under home/+/power")).toContainText("Retained topics cleared");
});

test("the keyboard clears a last page's only topic, and the page before is shown", async ({ home, operator, page }) => {
  await home.meter.retain(...numbered(11));
  await shiftGatewayClock(page, 3.5 * 86_400_000);
  await operator.signIn(home.gateway, "broker");
  await page.getByRole("button", { name: "Next" }).press("Enter");
  await page.getByRole("button", { name: "Clear home/0010/power" }).press("Enter");
  await expect(operator.dialog).toContainText(/home\/0010\/power.*meter.*5 B.*3 days/);
  await expect(operator.dialog.getByRole("button", { name: "Cancel" })).toBeFocused();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");

  await expect(operator.row("home/")).toHaveCount(10);
  await expect(page.locator("main :focus")).toContainText("home/0009/power");
  expect(await topicsOf(home.gateway)).toEqual(numbered(10));
});

test("odd topics stay text, and each is found and cleared alone", async ({ home, operator, page }) => {
  const odd = ["home/a ", "home/a&writer=meter", "home/a%2Fb?c", "home/küche  温度 🌡", `home/${MARKUP}`];
  const spared = ["home/a", "home/a/b?c", `home/${"long".repeat(250)}`];
  await home.lamp.retain(...odd, ...spared);
  await page.setViewportSize({ width: 360, height: 800 });
  await operator.signIn(home.gateway, "broker");
  await expect(operator.row("home/")).toHaveCount(8);
  await expect(page.locator("main img")).toHaveCount(0);
  await operator.expectAccessible();

  for (const topic of odd) {
    await operator.fill({ "Topic filter": topic });
    await expect.poll(() => page.locator("td code").allInnerTexts()).toEqual([topic]);
    await operator.row("home/").getByRole("button").click();
    await operator.press("Clear");
    await expect(page.getByText("No retained topic matches")).toBeVisible();
  }
  expect(await topicsOf(home.gateway)).toEqual(spared);

  operator.expectFailure(400);
  await operator.fill({ "Topic filter": "home/#/a" });
  await expect(page.getByRole("alert")).toContainText("# must be the last");
  await expect(page.getByRole("button", { name: /^Clear/ })).toHaveCount(0);
});

test("sessions show what waits for them, and end one at a time", async ({ home, operator, page }) => {
  const oddId = `a+b #&ü=/ ${MARKUP} `;
  await (await home.lamp.subscribe(oddId, "home/+/power", "home/door")).endAsync();
  await (await home.meter.subscribe("app", ..."abcde".split("").map((room) => `home/${room}`))).endAsync();
  const connected = await home.lamp.subscribe("app", "home/lamp/set");
  await operator.signIn(home.gateway, "broker");
  await expect(operator.row("home/lamp/set")).toContainText(/lampappConnected.*None/);
  await page.getByText("5 filters").click();
  await expect(page.getByText("home/e", { exact: true })).toBeVisible();

  await home.meter.retain(...numbered(3));
  await expect(operator.row(MARKUP)).toContainText(/Awaysince \d.*home\/\+\/powerhome\/door3 messages[\d.]+ (Ki)?B/);
  await expect(page.locator("main img")).toHaveCount(0);
  await operator.expectAccessible();
  await operator.row(MARKUP).getByRole("button").click();
  await expect(operator.dialog).toContainText(/onerror.*Subscriptions2Queued3 messages/);
  await operator.expectAccessible();
  await operator.press("End session");
  await expect(operator.row(MARKUP)).toHaveCount(0);

  await operator.fill({ Device: "lamp" });
  await expect(operator.row("app")).toHaveCount(1);
  await operator.press("End app of lamp");
  await expect(operator.dialog).toContainText("Its client is disconnected.");
  await operator.press("End session");
  await expect(page.getByText("No session matches")).toBeVisible();
  await expect.poll(() => connected.connected).toBe(false);
  expect(await clientIdsOf(home.gateway)).toEqual(["meter app"]);
  await operator.visit("audit");
  await expect(operator.row("'app'")).toContainText("Broker session ended");
});

test("a token that only reads sees both lists, and no button that clears", async ({ home, operator, page }) => {
  await home.meter.retain("home/meter/power");
  await (await home.lamp.subscribe("app", "home/lamp/set")).endAsync();
  await operator.signIn(home.gateway, "broker", await home.gateway.tokenFor("read"));

  await expect(operator.row("home/")).toHaveText([/home\/meter\/power/, /home\/lamp\/set/]);
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
  await expect(page.getByText(/This token cannot .*clear what the broker keeps/)).toBeVisible();
});

test("the trail names a quota, and deleting a channel says what goes", async ({ home, operator }) => {
  await (await home.lamp.subscribe("app", "home/#")).endAsync();
  await home.meter.retain(...numbered(1100));
  await expect(home.meter.retain("home/more")).rejects.toThrow("Quota exceeded");
  const codes = async () => JSON.stringify(await home.gateway.call("GET", "events?type=REFUSAL"));
  await expect.poll(codes).toMatch(/RETAINED_QUOTA.*QUEUED_QUOTA/);
  await operator.signIn(home.gateway, "audit");
  await expect(operator.row("Over its quota of retained values")).toContainText("meter");
  await expect(operator.row("Over its quota of queued messages")).toContainText("lamp");

  await operator.visit("channels/all");
  await operator.press("Delete");
  await expect(operator.dialog).toContainText("its retained values go too");
});

test("with an outside broker the page says so", async ({ operator, page }) => {
  test.skip(!MOSQUITTO, "Mosquitto is not installed");
  operator.expectFailure(409);
  const broker = await startMosquitto();
  /** @type {Gateway | undefined} */
  let gateway;
  try {
    gateway = await Gateway.empty(["--broker", broker.url]);
    await operator.signIn(gateway, "broker");
    await expect(page.getByText("This gateway uses an outside broker")).toBeVisible();
    await expect(page.locator("main :is(button, input, [role=alert])")).toHaveCount(0);
    await operator.expectAccessible();
  } finally {
    await gateway?.stop();
    await broker.stop();
  }
});
