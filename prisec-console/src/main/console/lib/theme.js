const THEME = "prisec.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function applyTheme() {
  const theme = localStorage.getItem(THEME) ?? systemTheme();
  document.documentElement.dataset.theme = theme;
  document.dispatchEvent(new Event("themechange"));
}

/** A choice that agrees with the system is forgotten, so that the console follows the system again. */
export function toggleTheme() {
  const next = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  if (next === systemTheme()) {
    localStorage.removeItem(THEME);
  } else {
    localStorage.setItem(THEME, next);
  }
  applyTheme();
}

function systemTheme() {
  return systemIsDark.matches ? "dark" : "light";
}

systemIsDark.addEventListener("change", applyTheme);
