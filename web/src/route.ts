// All that a link must carry lives in the fragment, which browsers do not send to servers.

import { useEffect, useState } from "preact/hooks";

export function link(fields: Record<string, string> | URLSearchParams): string {
  return `#${new URLSearchParams(fields).toString()}`;
}

/** With `replace`, the step is too small for the Back button to stop at. */
export function go(fragment: string, replace = false): void {
  if (replace) history.replaceState(null, "", fragment);
  else history.pushState(null, "", fragment);
  dispatchEvent(new Event("hashchange"));
}

export const currentRoute = (): URLSearchParams => new URLSearchParams(location.hash.slice(1));

export function useRoute(): URLSearchParams {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = (): void => setRoute(currentRoute());
    update();
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}
