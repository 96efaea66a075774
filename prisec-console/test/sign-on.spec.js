import { expect, test } from "./support/fixtures.js";
import { Gateway } from "./support/gateway.js";
import { Provider } from "./support/provider.js";

/** @typedef {import("./support/operator.js").Operator} Operator */

/** @type {Provider} */
let provider;
/** @type {Gateway} */
let gateway;

test.beforeAll(async () => {
  provider = await Provider.listening();
  gateway = await Gateway.empty(["--mqtt-port", "0", ...provider.gatewayOptions()]);
  provider.serve(`${gateway.url}/`);
});

test.afterAll(async () => {
  await gateway.stop();
  provider.stop();
});

// Nobody has told the operator of an address, so it reports every request. Only these two places are expected.
test.afterEach(async ({ operator }) => {
  await operator.leave();
  const expected = [gateway.url, provider.issuer].map((place) => `fetched ${place}/`);
  operator.faults = operator.faults.filter((fault) => !expected.some((start) => fault.startsWith(start)));
});

/** @param {Operator} operator */
async function arrive(operator, address = "") {
  await operator.page.goto(`${gateway.url}/${address}`);
}

/**
 * @param {Operator} operator
 * @param {string} account
 */
async function signOn(operator, account, button = "Continue") {
  await operator.press("Use single sign-on");
  await operator.page.getByLabel("Account").fill(account);
  await operator.press(button);
}

test("a person signs on, acts in their own name, and signs out for good", async ({ operator, page }) => {
  await arrive(operator, "#/audit");
  await page.getByRole("button", { name: "Use single sign-on" }).waitFor();
  await operator.expectAccessible();
  await signOn(operator, "ana");

  await expect(page).toHaveTitle("Audit · PRISEC");
  expect(page.url()).toBe(`${gateway.url}/#/audit`);
  await expect(page.getByRole("main").getByTitle(/^person [0-9a-f]{16} ana$/)).toBeVisible();
  const policy = (await page.reload())?.headers()["content-security-policy"];
  expect(policy).toMatch(/connect-src 'self';.*form-action 'none'/);
  await expect(page).toHaveTitle("Audit · PRISEC");
  await page.getByRole("link", { name: "Tokens" }).click();
  await expect(operator.row("Sign-on session")).toContainText(/ana.*In (59|60) min/);

  const headers = { Authorization: `Bearer ${await page.evaluate(() => sessionStorage.getItem("prisec.token"))}` };
  expect((await fetch(`${gateway.url}/api/v1/me`, { headers })).status).toBe(200);
  await operator.press("Sign out");
  await expect(page.getByText("You have signed out of PRISEC")).toBeVisible();
  expect((await fetch(`${gateway.url}/api/v1/me`, { headers })).status).toBe(401);

  await operator.press("Use single sign-on");
  await expect(page.getByLabel("Account"), "the provider asks again").toBeVisible();
});

test("a session warns of its end, and says how it ended", async ({ operator, page }) => {
  operator.expectFailure(401);
  operator.expectFailure("ERR_FAILED");
  await page.clock.install();
  await arrive(operator);
  await signOn(operator, "ana");
  await expect(page).toHaveTitle("Overview · PRISEC");
  await page.clock.fastForward("56:00");
  await expect(page.getByText("You will be signed out in five minutes")).toBeVisible();
  await page.clock.setSystemTime(Date.now());

  await page.route("**/console/session", (route) => route.abort(), { times: 1 });
  await operator.press("Sign out");
  await expect(page.getByText("the gateway did not confirm it")).toBeVisible();

  // The gateway refuses an expired session as it does a revoked one, and the page tells them apart by the time.
  for (const [minutesLater, message] of Object.entries({
    0: "Your session was ended",
    61: "Your session has expired",
  })) {
    await signOn(operator, "ana");
    await expect(page).toHaveTitle("Overview · PRISEC");
    await page.goto("about:blank");
    await page.clock.setSystemTime(Date.now() + Number(minutesLater) * 60_000);
    for (const { id } of (await gateway.call("GET", "tokens")).items) {
      await gateway.call("DELETE", `tokens/${id}`);
    }
    await arrive(operator);
    await expect(page.getByText(message)).toBeVisible();
  }
});

test("a refusal is explained, and another account can be tried", async ({ operator, page }) => {
  operator.expectFailure(403);
  await arrive(operator, "?code=planted&state=planted");
  await expect(page.getByRole("alert")).toContainText("was not started in this tab");
  expect(page.url()).toBe(`${gateway.url}/`);

  await signOn(operator, "", "Cancel");
  await expect(page.getByRole("alert")).toContainText("The provider did not sign you in: you cancelled");

  await signOn(operator, "bo");
  await expect(page.getByRole("alert")).toContainText("'bo' is in no group that may use this gateway");
  await operator.expectAccessible();

  await signOn(operator, "ana");
  await expect(page).toHaveTitle("Overview · PRISEC");
});

test("a token still signs in while the provider is down", async ({ operator, page }) => {
  operator.expectFailure(503);
  provider.stop();
  const body = JSON.stringify({ redirectUri: gateway.url });
  await expect
    .poll(async () => (await fetch(`${gateway.url}/console/sign-on`, { method: "POST", body })).status)
    .toBe(503);

  await arrive(operator);
  await operator.press("Use single sign-on");
  await expect(page.getByRole("alert")).toContainText("it does not answer");
  await operator.fill({ Token: gateway.token });
  await operator.press("Sign in");
  await expect(page).toHaveTitle("Overview · PRISEC");
});
