// The cards of a device's page that say whether it is alive, and how it gets its credentials.
import { cancelCode, issueCode } from "../dialogs/code.js";
import { issueCredentials, offer, rotateCredentials } from "../dialogs/credentials.js";
import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { AUTO, credentialsOf, enrolmentOf } from "../lib/enrolment.js";
import { badge, linkTo, suiteBadge } from "../ui/badges.js";
import { button } from "../ui/buttons.js";
import { enrolmentNotice, stateNotice } from "../ui/enrolment.js";
import { eventTitle } from "../ui/events.js";
import { card, facts, muted, notice, row, stack } from "../ui/layout.js";
import { region } from "../ui/live.js";
import { ago, attentionOf } from "../ui/status.js";

/** @param {string} id */
export function statusCard(id) {
  return card(
    { title: "Status" },
    region(async () => statusFacts(await get(path`devices/${id}/status`))),
  );
}

/** @param {Api.Status} status */
function statusFacts({ lastSeen, connected, lastFailedLogin, battery, lastRefusal, attention }) {
  return h(
    "div",
    { class: "stack status" },
    attention
      .map(attentionOf)
      .map(({ name, colour, meaning }) =>
        notice(colour === "grey" ? "info" : "warning", h("strong", {}, `${name}. `), meaning),
      ),
    facts({
      "Last seen": lastSeen ? ago(lastSeen) : muted("Never"),
      Connected: connected === null ? muted("Cannot be known") : connected ? badge("Yes", "green") : "No",
      "Last failed login": lastFailedLogin
        ? ago(lastFailedLogin)
        : muted(connected === null ? "Cannot be known" : "None known"),
      Battery: battery === null ? muted("Not reported") : `${battery}%`,
      "Last refusal": lastRefusal ? refusal(lastRefusal) : muted("None in the trail"),
    }),
    connected === null && h("small", {}, "An outside broker tells the gateway nothing of its connections or logins."),
  );
}

/** @param {Api.Event} event */
function refusal(event) {
  const { channel, time, detail } = event;
  return [
    eventTitle(event),
    channel && [" on ", linkTo("channels", channel)],
    [", ", ...ago(time)],
    h("small", {}, detail),
  ];
}

/** @param {string} id */
export function credentialsCard(id) {
  async function load() {
    /** @type {[Api.Standing, Api.Enrolment | null]} */
    const [device, enrolment] = await Promise.all([get(path`standings/${id}`), enrolmentOf(id)]);
    const link = device.hasCredentials ? await credentialsOf(id) : null;
    // A code that gave earlier credentials says nothing about these.
    const isCurrent = enrolment && (enrolment.number === null || enrolment.number === link?.number);
    return stack(
      link &&
        facts({
          Number: link.number,
          "Suite of its link": suiteBadge(link.suite),
          "Suites of its client": link.declaredSuites ? declared(link.declaredSuites) : undefined,
          Implementation: link.implementation ?? undefined,
        }),
      link?.next && pendingRotation(link.next),
      isCurrent && enrolmentNotice(enrolment),
      h("div", { class: "offers" }, offers(device, enrolment?.state === "OPEN")),
    );
  }

  return card({ title: "Credentials" }, region(load));
}

/** @param {string[]} suites */
function declared(suites) {
  return suites.length > 0 ? row(suites.map(suiteBadge)) : "None that this gateway knows";
}

/** @param {NonNullable<Api.Link["next"]>} next */
function pendingRotation({ number }) {
  const text = `The new credentials, number ${number}, have not been used yet. The old ones work until they are.`;
  return stateNotice("info", "A rotation is pending", text);
}

/**
 * @param {Api.Standing} device
 * @param {boolean} hasOpenCode
 */
function offers(device, hasOpenCode) {
  const { id, hasCredentials, profile } = device;
  /** @type {(text: string, act: () => unknown, purpose: string, look?: string) => HTMLElement} */
  const way = (text, act, purpose, look) => offer(button(text, act, { needs: "admin", look }), purpose);
  const byCode =
    profile === AUTO
      ? "It reports its profile when it enrols with a code, and can get credentials in no other way."
      : "The device scans or types a code, and fetches its own credentials.";
  return [
    hasOpenCode && way("Cancel the code", () => cancelCode(id), "Nobody can then enrol with it.", "danger"),
    way(hasOpenCode ? "Issue another" : "Issue a code", () => issueCode(device), byCode),
    !hasCredentials &&
      profile !== AUTO &&
      way("Issue as a file", () => issueCredentials(device), "You download them, and copy them onto the device."),
    hasCredentials &&
      way("Rotate", () => rotateCredentials(id), "As a routine. The old ones work until the new ones are first used."),
    hasCredentials &&
      way(
        "Replace at once",
        () => issueCredentials(device),
        "After a theft. The old ones end now, and the keys that it wrote with are revoked.",
        "danger",
      ),
  ];
}
