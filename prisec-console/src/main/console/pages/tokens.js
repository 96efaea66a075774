import { change, get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { age } from "../lib/format.js";
import { addressOf } from "../lib/routes.js";
import { caller } from "../lib/session.js";
import { actorOf, badge, timeOf } from "../ui/badges.js";
import { button, copyButton } from "../ui/buttons.js";
import { openDialog, openSecret } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { choice, field, group, input, listOf, select } from "../ui/forms.js";
import { emptyState, muted, notice, pageHeader, panel, row } from "../ui/layout.js";
import { ago } from "../ui/status.js";
import { paged, table } from "../ui/table.js";

const SCOPES = {
  read: "See everything but tokens and metrics. For a dashboard.",
  presence: "Set and remove levels in any environment. For UbiPri’s server.",
  enrol: "Create devices, and get their first credentials.",
  reports: "Pass on sealed reports. For a LoRaWAN network server.",
  metrics: "Read metrics. For Prometheus.",
  admin: "Do everything. For an operator.",
};

/** @type {import("../ui/forms.js").Option[]} */
const LIFETIMES = [
  ["3600", "1 hour"],
  ["28800", "8 hours"],
  ["86400", "1 day"],
  ["604800", "7 days"],
  ["2592000", "30 days"],
  ["7776000", "90 days"],
  ["31536000", "365 days"],
];

export function tokensPage() {
  const list = paged(
    25,
    (paging) => get("tokens", paging),
    (/** @type {Api.Page<Api.ListedToken>} */ { items }) =>
      table(items, {
        Name: ({ name, id, session }) => [
          row(h("a", { href: addressOf("audit", { actor: id }) }, name), session && badge("Sign-on session", "blue")),
          h("small", {}, id),
        ],
        Scopes: ({ scopes, owners = [] }) => [
          row(scopes.map((scope) => badge(scope, scope === "admin" ? "amber" : "grey"))),
          scopes.includes("enrol") &&
            h("small", {}, owners === "*" ? "Any owner" : `Owners: ${owners.join(", ") || "none"}`),
        ],
        Created: ({ createdAt, createdBy }) => [timeOf(createdAt), h("small", {}, "by ", actorOf(createdBy))],
        Expires: expiry,
        "Last used": ({ lastUsedAt }) => (lastUsedAt ? ago(lastUsedAt) : muted("No use known")),
        Actions: (token) =>
          row(button("Revoke", () => revoke(token), { look: "small danger", label: `Revoke ${token.name}` })),
      }),
    () =>
      emptyState("No tokens yet", "Give each person and program its own, so that the audit trail tells them apart."),
  );
  const actions = button("Create a token", create, { look: "primary" });
  return [
    pageHeader({ title: "Tokens", lead: "What people and programs sign in with.", actions }),
    panel(list),
    muted("The gateway’s first token is not listed, and cannot be revoked here."),
  ];
}

/** @param {Api.ListedToken} token */
function expiry({ expiresAt, ttlSeconds }) {
  if (!expiresAt) {
    return muted("Never");
  }
  return [ttlSeconds ? `In ${age(ttlSeconds)}` : badge("Expired", "red"), h("small", {}, timeOf(expiresAt))];
}

/** Only a sign-on session can create a token that outlives it. */
function lifetimeChoice() {
  const most = caller.session ? Infinity : (caller.ttlSeconds ?? Infinity);
  return select("ttlSeconds", [
    ["", most === Infinity ? "Until it is revoked" : "As long as the token that you signed in with"],
    ...LIFETIMES.filter(([seconds]) => Number(seconds) < most),
  ]);
}

function create() {
  /** @param {import("../ui/forms.js").Values} values */
  async function submit({ name, devices, owners, ttlSeconds, ...ticked }) {
    const scopes = [...Object.keys(ticked), ...(listOf(devices) ?? []).map((id) => `device:${id}`)];
    const body = {
      name,
      scopes,
      owners: owners === "*" ? owners : listOf(owners),
      ttlSeconds: ttlSeconds && Number(ttlSeconds),
    };
    const ifLost = "If the list now has this token, revoke it, since nobody has its secret.";
    showSecret(await change("POST", "tokens", { body, ifLost }));
  }

  openDialog(
    { title: "Create a token", confirm: "Create", submit },
    field(
      "Name",
      input("name", { required: true, maxlength: 64 }),
      "The audit trail shows it beside all that the token does.",
    ),
    field("Lasts for", lifetimeChoice()),
    group(
      "Scopes",
      Object.entries(SCOPES).map(([scope, hint]) => choice(scope, { name: scope }, hint)),
    ),
    field(
      "Owners (optional)",
      input("owners"),
      "The users that it may enrol devices for, parted by commas, or * for any. A device gets its owner’s levels.",
    ),
    field(
      "Act as devices (optional)",
      input("devices"),
      "Ids, parted by commas. The token can seal and open messages as these devices.",
    ),
  );
}

/** @param {Api.Token} token */
function showSecret({ name, token = "" }) {
  openSecret(`Token ${name} is ready`, "You have not copied it.", (keep) => {
    const secret = input("secret", { value: token, readonly: true, class: "secret", onfocus: () => secret.select() });
    secret.addEventListener("copy", () => {
      if (secret.selectionStart === 0 && secret.selectionEnd === token.length) {
        keep();
      }
    });
    return [
      notice("warning", "Copy it now. The gateway keeps only its hash, so it cannot be shown again."),
      field("Secret", secret),
      row(copyButton("Copy", () => token, keep)),
    ];
  });
}

/** @param {Api.Token} token */
function revoke({ id, name }) {
  async function submit() {
    await change("DELETE", path`tokens/${id}`);
    toast(`Token ${name} is revoked.`);
  }

  openDialog(
    { title: `Revoke ${name}?`, confirm: "Revoke", danger: true, submit },
    h("p", {}, "Whoever uses this token is refused from their next call. This cannot be undone."),
    caller.actor.startsWith(`token ${id} `) && notice("warning", "You are signed in with it, and will be signed out."),
  );
}
