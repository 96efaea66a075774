import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import OidcProvider from "oidc-provider";

const CLIENT = { client_id: "prisec", client_secret: "a secret: with+signs" };

/** @type {Record<string, string[]>} */
const GROUPS = { ana: ["operators"], bo: ["choir"] };

/** The package's own pages load a font from the internet. */
const LOGIN_PAGE = `<!doctype html><title>Provider</title><link rel="icon" href="data:,"><form method="post">
  <label>Account <input name="account"></label><button>Continue</button><button name="cancel">Cancel</button></form>`;

/** A real OpenID provider on a free loopback port. It takes an account's name with no password. */
export class Provider {
  issuer = "";
  #server = createServer();

  static async listening() {
    const provider = new Provider();
    await once(provider.#server.listen(0, "127.0.0.1"), "listening");
    const { port } = /** @type {import("node:net").AddressInfo} */ (provider.#server.address());
    provider.issuer = `http://127.0.0.1:${port}`;
    return provider;
  }

  gatewayOptions() {
    const settings = {
      issuer: this.issuer,
      "client-id": CLIENT.client_id,
      "client-secret": CLIENT.client_secret,
      "groups.admin": "operators",
    };
    return Object.entries(settings).flatMap(([name, value]) => ["--set", `prisec.oidc.${name}=${value}`]);
  }

  /** @param {string} consoleUrl which is known only once the gateway runs; until then nothing is answered */
  serve(consoleUrl) {
    const provider = new OidcProvider(this.issuer, {
      clients: [{ ...CLIENT, redirect_uris: [consoleUrl] }],
      jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
      cookies: { keys: ["a key for the tests"] },
      claims: { profile: ["preferred_username", "groups"], email: ["email"] },
      pkce: { required: () => true },
      features: { devInteractions: { enabled: false } },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      findAccount: (_, id) => ({
        accountId: id,
        claims: () => ({ sub: id, preferred_username: id, groups: GROUPS[id] }),
      }),
    });
    const answer = provider.callback();
    this.#server.on("request", (request, response) =>
      request.url?.startsWith("/interaction/") ? logIn(provider, request, response) : answer(request, response),
    );
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}

/**
 * @param {OidcProvider} provider
 * @param {import("node:http").IncomingMessage} request
 * @param {import("node:http").ServerResponse} response
 */
async function logIn(provider, request, response) {
  if (request.method === "GET") {
    response.setHeader("Content-Type", "text/html").end(LOGIN_PAGE);
    return;
  }
  const form = new URLSearchParams(await text(request));
  const accountId = form.get("account") ?? "";
  const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
  grant.addOIDCScope("openid profile email");
  const result = form.has("cancel")
    ? { error: "access_denied", error_description: "you cancelled" }
    : { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}
