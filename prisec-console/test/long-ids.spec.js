import { connectAsync } from "mqtt";
import { expect, test } from "./support/fixtures.js";

const [PLACE = "", USER = "", DEVICE = "", CHANNEL = "", GROUP = ""] = [..."EUDCG"].map((letter) =>
  letter.padEnd(64, "W"),
);
const TOPIC = `${PLACE}/{writer}`;

const PAGES = [
  "",
  "devices",
  `devices/${DEVICE}`,
  "groups",
  `groups/${GROUP}`,
  `users/${USER}`,
  "channels",
  `channels/${CHANNEL}`,
  `environments/${PLACE}`,
  `why?profile=enrolled&device=${DEVICE}`,
  "broker",
  "audit",
  "tokens",
  "policy",
];

/** @type {Record<string, string[]>} by page, the buttons that open a dialog with ids in it */
const DIALOGS = {
  [`devices/${DEVICE}`]: [`Change in ${PLACE}`, "Delete"],
  [`channels/${CHANNEL}`]: ["Edit"],
  [`groups/${GROUP}`]: [`Change in ${PLACE}`, "Edit members"],
  [`environments/${PLACE}`]: ["Edit time zone and holidays"],
  tokens: [`Revoke ${USER}`],
};

test("ids of 64 letters stay inside their boxes, at every width", async ({ site, operator, page }) => {
  const readers = [USER, `group:${GROUP}`];
  const during = [{ from: "22:00", to: "06:00" }];
  const channel = { environment: PLACE, topic: TOPIC, kind: "state", write: "BASIC", read: "BASIC", readers };
  await site.call("PUT", `environments/${PLACE}`, { type: "PRIVATE" });
  await site.call("PUT", `environments/${PLACE}/users/${USER}`, { level: "ADMIN", ttlSeconds: 3600 });
  await site.call("PUT", `groups/${GROUP}`, { users: [USER] });
  await site.call("PUT", `environments/${PLACE}/groups/${GROUP}`, { level: "BASIC", during });
  await site.call("PUT", `channels/${CHANNEL}`, { ...channel, except: [`${PLACE}/${GROUP}`], proveWriter: false });
  const { mqttPassword } = await site.call("POST", "devices", { id: DEVICE, profile: "esp32", owner: USER });
  await site.call("PUT", `devices/${DEVICE}/evidence`, "suite,bytes,sealNanos,openNanos\nAES-128-GCM,64,1,1");
  await site.call("POST", `devices/${DEVICE}/seal`, { topic: `${PLACE}/${DEVICE}`, payload: "b24=" });
  const client = await connectAsync(site.mqttUrl, {
    username: DEVICE,
    password: mqttPassword,
    clientId: DEVICE,
    clean: false,
  });
  await client.subscribeAsync(`${PLACE}/+`, { qos: 1 });
  await client.publishAsync(`${PLACE}/${DEVICE}`, "on", { qos: 1, retain: true });
  await client.endAsync();
  const scopes = ["admin", "enrol", `device:${DEVICE}`];
  const { id, token } = await site.call("POST", "tokens", { name: USER, scopes, owners: [USER] });
  await operator.signIn(site, "tokens", token);

  /** @param {string} place */
  async function expectContained(place) {
    await operator.settled();
    // The narrowest of each layout.
    for (const width of [360, 704, 1216]) {
      await page.setViewportSize({ width, height: 800 });
      // A chart takes its new size in the next frame.
      await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
      expect.soft(await page.evaluate(overflowing), `${place} at ${width}`).toEqual([]);
    }
  }

  for (const route of PAGES) {
    await operator.visit(route);
    await expectContained(route);
    for (const button of DIALOGS[route] ?? []) {
      await operator.press(button);
      await operator.dialog.waitFor();
      await expectContained(button);
      await operator.press("Cancel");
    }
  }

  await operator.leave();
  for (const route of [
    `tokens/${id}`,
    `devices/${DEVICE}`,
    `channels/${CHANNEL}`,
    `groups/${GROUP}`,
    `environments/${PLACE}`,
  ]) {
    await site.call("DELETE", route);
  }
});

/** The boxes whose content is wider than they are. The policy's grid is meant to scroll. */
function overflowing() {
  return [...document.querySelectorAll("html, main *, dialog, dialog *")]
    .filter((box) => box.clientWidth > 1 && box.scrollWidth > box.clientWidth + 1)
    .filter((box) => !box.matches("input, select, :has(> .scrolls)") && !box.closest(".scrolls, thead"))
    .map((box) => `${box.tagName}.${box.className} ${box.textContent.slice(0, 30)}`);
}
