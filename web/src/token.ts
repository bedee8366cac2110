// The token stays in the browser's storage, and never in the address. All tabs share it.

const KEY = "kincc-token";
export const REFUSED = "kincc-token-refused";
/** The browser sends it for other tabs' changes, and setToken for this one's. */
export const CHANGED = "storage";

// Browsers can forbid storage; the token then lasts as long as the page.
let remembered: string | null = null;

export function getToken(): string | null {
  try {
    return remembered ?? localStorage.getItem(KEY);
  } catch {
    return null;
  }
}

/** Takes a token, or an address that holds one. */
export function setToken(text: string | null): void {
  const inAddress = new URLSearchParams(text?.split("#")[1]).get("token");
  // What a header cannot carry is no token, but should be refused like any wrong one.
  remembered = (inAddress ?? text)?.trim().replace(/[^!-~]/g, "?") ?? null;
  try {
    if (remembered === null) localStorage.removeItem(KEY);
    else localStorage.setItem(KEY, remembered);
    remembered = null;
  } catch {
    console.warn("This browser stores nothing, so a reload will ask for the token again.");
  }
  dispatchEvent(new Event(CHANGED));
}

/** Moves a token from the address into storage. With nothing else there, `before` comes back. */
export function takeTokenFromAddress(before = ""): void {
  const fields = new URLSearchParams(location.hash.slice(1));
  const token = fields.get("token");
  if (token === null) return;
  fields.delete("token");
  history.replaceState(null, "", `#${fields.toString() || before.slice(1)}`);
  setToken(token);
}
