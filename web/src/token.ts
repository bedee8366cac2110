// The token stays in the browser's storage, and never in the address.

const KEY = "kincc-token";
export const REFUSED = "kincc-token-refused";

// Browsers can forbid storage; the token then lasts as long as the page.
let remembered: string | null = null;

export function getToken(): string | null {
  try {
    return remembered ?? localStorage.getItem(KEY);
  } catch {
    return null;
  }
}

export function setToken(token: string | null): void {
  // What a header cannot carry is no token, but should be refused like any wrong one.
  remembered = token?.trim().replace(/[^!-~]/g, "?") ?? null;
  try {
    if (remembered === null) localStorage.removeItem(KEY);
    else localStorage.setItem(KEY, remembered);
  } catch {
    console.warn("This browser stores nothing, so a reload will ask for the token again.");
  }
}

/** Moves a token from the address into storage, and says whether there was one. */
export function takeTokenFromAddress(): boolean {
  const fields = new URLSearchParams(location.hash.slice(1));
  const token = fields.get("token");
  if (token === null) return false;
  setToken(token);
  fields.delete("token");
  history.replaceState(null, "", `#${fields.toString()}`);
  return true;
}
