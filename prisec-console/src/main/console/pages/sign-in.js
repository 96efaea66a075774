import { h } from "../lib/dom.js";
import { hasExpired } from "../lib/session.js";
import { failure } from "../ui/feedback.js";
import { field, form, input } from "../ui/forms.js";
import { notice, panel } from "../ui/layout.js";

/**
 * @param {(token: string) => Promise<void>} signIn
 * @param {unknown} [error] why the tab's earlier session could not go on
 */
export function signInPage(signIn, error) {
  const hint = [
    "A new gateway keeps its first token in the file ",
    h("code", {}, "admin-token"),
    " in its data directory.",
  ];
  const token = field("Token", input("token", { type: "password", required: true, autofocus: true }), hint);
  document.title = "Sign in · PRISEC";
  return h(
    "main",
    { class: "sign-in" },
    h("img", { src: "console/logo.svg", alt: "" }),
    h("h1", {}, "Sign in to PRISEC"),
    h("p", { class: "lead" }, "See who can read what, and why."),
    panel(
      hasExpired() && notice("warning", "Your token is no longer valid. Sign in with another."),
      error !== undefined && failure(error, () => location.reload()),
      form((values) => signIn(tidied(values.token ?? "")), token, h("button", { class: "primary" }, "Sign in")),
    ),
    h("p", { class: "muted" }, "The token stays in this tab, and is forgotten when you sign out."),
  );
}

/** @param {string} pasted */
function tidied(pasted) {
  const token = pasted.replace(/^Bearer\s+/i, "");
  if (!/^[!-~]+$/.test(token)) {
    throw new Error("a token is one word of ASCII letters, digits and signs; copy it again");
  }
  return token;
}
