// Values that outlive a component, and values that outlive the page.
import { useLayoutEffect, useState } from "preact/hooks";

/** A value that components can watch with `useStore`. */
export class Store<T> {
  readonly #watchers = new Set<() => void>();
  #value: T;

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  set value(value: T) {
    this.#value = value;
    for (const watcher of this.#watchers) watcher();
  }

  /** Returns the way to stop watching. */
  watch(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, setSeen] = useState(() => store.value);
  useLayoutEffect(() => {
    setSeen(() => store.value);
    return store.watch(() => setSeen(() => store.value));
  }, [store]);
  return store.value;
}

const PREFIX = "irlang/";

/** Set once the browser has refused to keep something, as it does when its storage is full or switched off. */
export const hasFailedToSave = new Store(false);

/** What `remember` last kept under this key. */
export function recall<T>(key: string, otherwise: T): T {
  try {
    return (JSON.parse(localStorage.getItem(PREFIX + key) ?? "null") as T | null) ?? otherwise;
  } catch {
    return otherwise;
  }
}

/** With `null`, it forgets the key. */
export function remember(key: string, value: unknown): void {
  try {
    if (value === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    hasFailedToSave.value = true;
  }
}

/** The rest of each key that starts like this. */
export function keysUnder(folder: string): string[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + folder));
    return keys.map((key) => key.slice(PREFIX.length + folder.length));
  } catch {
    return [];
  }
}
