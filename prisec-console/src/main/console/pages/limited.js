// What a token without the scope admin is told.
import { accessCheck } from "../dialogs/access.js";
import { issueCode } from "../dialogs/code.js";
import { enrolDevice } from "../dialogs/enrol.js";
import { setLevel } from "../dialogs/levels.js";
import { caller, may } from "../lib/session.js";
import { button } from "../ui/buttons.js";
import { card, emptyState, notice, pageHeader, panel, row } from "../ui/layout.js";

const either = new Intl.ListFormat("en-GB", { type: "disjunction" });

export function scopeNotice() {
  const barred = [
    !may("read") && "see the site",
    !may("presence") && "set levels",
    !may("enrol") && "enrol devices",
    "change the policy or channels",
    "clear what the broker keeps",
    "revoke credentials",
    "manage tokens",
  ].filter((each) => each !== false);
  return !may("admin") && notice("info", `This token cannot ${either.format(barred)}.`);
}

/**
 * @param {string} title
 * @param {string} scope
 */
export function forbiddenPage(title, scope) {
  const advice = `Yours has ${caller.scopes.join(", ")}. Sign in with another token, or ask an administrator for one.`;
  return [pageHeader({ title }), panel(emptyState(`This page needs a token with the scope ${scope}`, advice))];
}

/** For a token that cannot read: the few things that it can do. */
export function limitedHome() {
  const devices = caller.scopes
    .filter((scope) => scope.startsWith("device:"))
    .map((scope) => scope.split(":")[1] ?? "");
  const actions = [
    may("enrol") && button("Enrol a device", () => enrolDevice()),
    may("enrol") && button("Issue an enrolment code", () => issueCode({})),
    may("presence") && button("Set a user’s level", () => setLevel({ kind: "user" })),
    may("presence") && button("Set a device’s level", () => setLevel({ kind: "device" })),
  ].filter((action) => action !== false);
  const nothing = emptyState("Nothing in the console", "This token is meant for a program. Sign in with another.");
  return [
    pageHeader({ title: "What this token can do", lead: `Its scopes: ${caller.scopes.join(", ")}.` }),
    actions.length > 0 && panel(row(actions)),
    ...devices.map((device) => card({ title: `Why can’t ${device} read?` }, accessCheck(device))),
    actions.length + devices.length === 0 && panel(nothing),
  ];
}
