import { fill, h } from "../lib/dom.js";
import { lastEnding } from "../lib/session.js";
import { finishSignOn, hasSignOn, isBackFromProvider, visitProvider } from "../lib/sign-on.js";
import { failure } from "../ui/feedback.js";
import { field, form, input } from "../ui/forms.js";
import { notice, panel } from "../ui/layout.js";

/** @typedef {(token: string) => Promise<void>} SignIn */

const TOKEN_ENDINGS = {
  expired: "Your token has expired. Sign in with another.",
  refused: "Your token is no longer valid. Sign in with another.",
  signedOut: "You have signed out.",
};

const SESSION_ENDINGS = {
  expired: "Your session has expired. Sign in again.",
  refused: "Your session was ended, by an administrator, from another tab or by a change of settings. Sign in again.",
  signedOut: "You have signed out of PRISEC. You may still be signed in at your provider.",
  unconfirmed: "This tab has signed out, but the gateway did not confirm it. The session may last until it expires.",
};

/**
 * @param {SignIn} signIn
 * @param {unknown} [error] why the tab's earlier session could not go on
 */
export function signInPage(signIn, error) {
  const ways = h("div", { class: "stack" });
  if (isBackFromProvider()) {
    fill(ways, h("p", { role: "status" }, "Signing you in…"));
    finishSignOn()
      .then(signIn)
      .catch((refusal) => fill(ways, failure(refusal), signOnForm(true), tokenForm(signIn)));
  } else {
    const ending = lastEnding();
    fill(
      ways,
      ending && endingNotice(ending),
      error !== undefined && failure(error, () => location.reload()),
      signOnForm(ending?.signedOn === true && ending.how !== "expired"),
      tokenForm(signIn),
    );
  }
  document.title = "Sign in · PRISEC";
  return h(
    "main",
    { class: "sign-in" },
    h("img", { src: "console/logo.svg", alt: "" }),
    h("h1", {}, "Sign in to PRISEC"),
    h("p", { class: "lead" }, "See who can read what, and why."),
    panel(ways),
    h("p", { class: "muted" }, "You stay signed in only in this tab, until you sign out."),
  );
}

/** @param {import("../lib/session.js").Ending} ending */
function endingNotice({ how, signedOn }) {
  const text = signedOn || how === "unconfirmed" ? SESSION_ENDINGS[how] : TOKEN_ENDINGS[how];
  return notice(how === "signedOut" ? "info" : "warning", text);
}

/**
 * It shows once the gateway has said that it has a provider.
 * @param {boolean} askAgain so that someone who has left or was refused is not signed in again unasked
 */
function signOnForm(askAgain) {
  const place = h("div", { class: "stack" });
  const button = h("button", { class: "primary" }, "Use single sign-on");
  const offer = [form(() => visitProvider(askAgain), [], button), h("p", { class: "muted" }, "Or use a token.")];
  hasSignOn().then(
    (enabled) => fill(place, enabled && offer),
    () => fill(place, notice("warning", "The gateway did not say whether it has single sign-on. Reload to ask again.")),
  );
  return place;
}

/** @param {SignIn} signIn */
function tokenForm(signIn) {
  const hint = [
    "A new gateway keeps its first token in the file ",
    h("code", {}, "admin-token"),
    " in its data directory.",
  ];
  const token = field("Token", input("token", { type: "password", required: true, autofocus: true }), hint);
  return form((values) => signIn(tidied(values.token ?? "")), token, h("button", { class: "primary" }, "Sign in"));
}

/** @param {string} pasted */
function tidied(pasted) {
  const token = pasted.replace(/^Bearer\s+/i, "");
  if (!/^[!-~]+$/.test(token)) {
    throw new Error("a token is one word of ASCII letters, digits and signs; copy it again");
  }
  return token;
}
