import { ApiError, get } from "./lib/api.js";
import { begin, keptToken, signOut, warnBeforeExpiry } from "./lib/session.js";
import { applyTheme } from "./lib/theme.js";
import { signInPage } from "./pages/sign-in.js";
import { showShell } from "./shell.js";
import { toast } from "./ui/feedback.js";

/** @param {string} token */
async function signIn(token) {
  begin(token, await get("me", {}, { Authorization: `Bearer ${token}` }));
  showShell();
  warnBeforeExpiry(toast);
}

applyTheme();
const kept = keptToken();
if (kept === null) {
  document.body.replaceChildren(signInPage(signIn));
} else {
  signIn(kept).catch((error) => {
    if (error instanceof ApiError && error.code === "UNAUTHORIZED") {
      signOut({ expired: true });
    } else {
      document.body.replaceChildren(signInPage(signIn, error));
    }
  });
}
