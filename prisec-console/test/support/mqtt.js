import mqtt from "mqtt";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";

export const MOSQUITTO = [...(process.env.PATH?.split(delimiter) ?? []), "/usr/sbin"]
  .map((folder) => join(folder, "mosquitto"))
  .find(existsSync);

/** Without a configuration file it listens on loopback only, and asks for no login. */
export async function startMosquitto() {
  const port = await freePort();
  const broker = spawn(MOSQUITTO ?? "mosquitto", ["-p", String(port)]);
  let output = "";
  await new Promise((resolve, reject) => {
    broker.stderr.on("data", (chunk) => (output += chunk).includes(" running") && resolve(undefined));
    broker.on("error", reject);
    broker.on("close", () => reject(new Error(`Mosquitto ended.\n${output}`)));
  });
  return { url: `mqtt://127.0.0.1:${port}`, stop: async () => broker.kill() && once(broker, "exit") };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}

/**
 * Enrols a device that may read and write in `home`.
 * @param {import("./gateway.js").Gateway} gateway
 * @param {string} id
 */
export async function enrol(gateway, id) {
  await gateway.call("PUT", `devices/${id}`, { profile: "esp32" });
  await gateway.call("PUT", `environments/home/devices/${id}`, { level: "BASIC" });
  const { mqttPassword } = await gateway.call("POST", `devices/${id}/credentials`);
  const login = { username: id, password: mqttPassword, reconnectPeriod: 0 };
  return {
    /** @param {string[]} topics each gets five bytes */
    async retain(...topics) {
      const client = await mqtt.connectAsync(gateway.mqttUrl, { ...login, protocolVersion: 5 });
      const sent = topics.map((topic) => client.publishAsync(topic, "value", { qos: 1, retain: true }));
      await Promise.all(sent).finally(() => client.endAsync(true));
    },

    /**
     * Starts a stored session, and stays connected to it.
     * @param {string} clientId
     * @param {string[]} filters
     */
    async subscribe(clientId, ...filters) {
      const client = await mqtt.connectAsync(gateway.mqttUrl, { ...login, clientId, clean: false });
      await client.subscribeAsync(filters, { qos: 1 });
      return client;
    },
  };
}
