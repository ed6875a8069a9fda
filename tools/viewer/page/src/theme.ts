// Light or dark: as the user last chose, or else as the system has it.

export type Theme = "light" | "dark";

const key = "startrail-theme";
const tenYears = 10 * 365 * 24 * 3600;
// Each run of the server has another port, and only cookies are shared among ports. Files have none.
const isFile = location.protocol === "file:";

export function startingTheme(): Theme {
  try {
    const chosen = isFile ? localStorage.getItem(key) : new RegExp(`(?:^|; )${key}=(\\w+)`).exec(document.cookie)?.[1];
    if (chosen === "light" || chosen === "dark") return chosen;
  } catch {
    // The browser allows no storage.
  }
  return matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
}

export function rememberTheme(theme: Theme): void {
  try {
    if (isFile) localStorage.setItem(key, theme);
    else document.cookie = `${key}=${theme}; path=/; max-age=${tenYears}; samesite=lax`;
  } catch {
    // The choice then lasts until the page is left.
  }
}
