import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

const ROOT = join(import.meta.dirname, "../../..");

/** The console's sources come ahead of the jar's copy, so that a change to them needs no build. */
const CLASS_PATH = [join(ROOT, "prisec-console/src/main"), join(ROOT, "prisec-cli/target/prisec.jar")];

const FIRST_TOKEN = "a-first-token-for-the-tests";

/** A real gateway, as a process of its own on free loopback ports. */
export class Gateway {
  url = "";
  token = "";
  mqttUrl = "";
  #process;
  #directory = mkdtempSync(join(tmpdir(), "prisec-console-"));

  /** For Java. A gateway that lives for a few tests starts sooner with these. */
  static tuning = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

  /** @param {string[]} command */
  constructor(...command) {
    const java = process.env.JAVA_HOME ? join(process.env.JAVA_HOME, "bin", "java") : "java";
    const options = [...Gateway.tuning, "-Dsun.misc.unsafe.memory.access=allow"];
    const program = ["-cp", CLASS_PATH.join(delimiter), "org.ubipri.prisec.cli.Prisec"];
    this.#process = spawn(java, [...options, ...program, ...command], {
      cwd: this.#directory,
      env: { PATH: process.env.PATH, PRISEC_ADMIN_TOKEN: command[0] === "serve" ? FIRST_TOKEN : undefined },
    });
  }

  /** @param {string[]} options */
  static async empty(options = ["--mqtt-port", "0"]) {
    const gateway = new Gateway("serve", "--data", "data", "--http-port", "0", "--coap-port", "0", ...options);
    const addresses = /^(?=.*(http:\/\/127\.0\.0\.1:\d+)\D)(?=.*MQTT +(\S+)\s)/s;
    [gateway.url = "", gateway.mqttUrl = ""] = await gateway.#printed(addresses);
    gateway.token = FIRST_TOKEN;
    return gateway;
  }

  /** It knows only what the demo tells its user. */
  static async demo() {
    const gateway = new Gateway("demo", "--stay");
    [gateway.url = "", gateway.token = ""] = await gateway.#printed(/Open the console.*\s+(\S+)\/\s+(\S+)\s/);
    return gateway;
  }

  /**
   * Calls the REST API as admin, and fails unless that succeeds.
   * @param {string} method
   * @param {string} route
   * @param {object | string} [body] text is sent as it is
   */
  async call(method, route, body) {
    const headers = { Authorization: `Bearer ${this.token}` };
    const sent = typeof body === "string" ? body : JSON.stringify(body);
    const response = await fetch(`${this.url}/api/v1/${route}`, { method, headers, body: sent });
    const text = await response.text();
    if (!response.ok) {
      throw new Error(`${method} ${route} gave ${text}`);
    }
    return response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : text;
  }

  /** @param {string[]} scopes */
  async tokenFor(...scopes) {
    return (await this.call("POST", "tokens", { name: scopes[0], scopes })).token;
  }

  async stop() {
    if (this.#process.kill()) {
      await once(this.#process, "exit");
    }
    rmSync(this.#directory, { recursive: true, force: true });
  }

  /**
   * @param {RegExp} pattern
   * @returns {Promise<string[]>} its groups, once the output matches it
   */
  #printed(pattern) {
    let output = "";
    return new Promise((resolve, reject) => {
      const read = (/** @type {Buffer} */ chunk) => {
        output += chunk;
        const match = pattern.exec(output);
        return match && resolve(match.slice(1));
      };
      this.#process.stdout.on("data", read);
      this.#process.stderr.on("data", read);
      this.#process.on("error", reject);
      this.#process.on("close", () => reject(new Error(`The gateway ended. Is it built?\n${output}`)));
    });
  }
}
