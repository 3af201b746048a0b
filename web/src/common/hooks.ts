// The keyboard and the address bar, for components.
import { useLayoutEffect } from "preact/hooks";

import { Store, useStore } from "./store";

/** Where a key already means something. */
const FIELDS = "input, textarea, select, dialog, [contenteditable]";

/** Acts on single keys, wherever the focus is, unless it is in a field. */
export function useKeys(actions: Record<string, ((event: KeyboardEvent) => void) | undefined>): void {
  useLayoutEffect(() => {
    function act(event: KeyboardEvent) {
      const target = event.target instanceof Element ? event.target : document.body;
      const scrolls =
        event.key.startsWith("Arrow") && target.matches(".pans") && target.scrollWidth > target.clientWidth;
      const action = actions[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey || scrolls || target.closest(FIELDS)) return;
      event.preventDefault();
      action(event);
    }
    addEventListener("keydown", act);
    return () => removeEventListener("keydown", act);
  });
}

const address = new Store(location.hash.slice(1));
addEventListener("popstate", () => (address.value = location.hash.slice(1)));

/** The parts of the address after its `#`, which slashes separate. */
export function useAddress(): string[] {
  return useStore(address).split("/");
}

/** Back returns to the present address, unless the new one is to replace it. */
export function visit(path: string, how: "add" | "replace" = "add"): void {
  if (path === address.value) return;
  if (how === "add") history.pushState(null, "", `#${path}`);
  else history.replaceState(history.state, "", `#${path}`);
  address.value = path;
}
