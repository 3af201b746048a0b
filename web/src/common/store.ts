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

/** What the browser refused to keep, as JSON. It lasts until the page is closed, so that it can be downloaded. */
const unsaved = new Map<string, string>();

/** What `remember` last kept under this key. */
export function recall<T>(key: string, otherwise: T): T {
  try {
    return (JSON.parse(unsaved.get(key) ?? localStorage.getItem(PREFIX + key) ?? "null") as T | null) ?? otherwise;
  } catch {
    return otherwise;
  }
}

/** With `null`, it forgets the key. */
export function remember(key: string, value: unknown): void {
  unsaved.delete(key);
  try {
    if (value === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    if (value !== null) unsaved.set(key, JSON.stringify(value));
    hasFailedToSave.value = true;
  }
}

/** Acts whenever another tab changes this key. Returns the way to stop. */
export function watchOtherTabs(key: string, act: () => void): () => void {
  const listener = (event: StorageEvent) => event.key === PREFIX + key && act();
  addEventListener("storage", listener);
  return () => removeEventListener("storage", listener);
}

function savedKeys(): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? [key.slice(PREFIX.length)] : []));
  } catch {
    return [];
  }
}

/** The rest of each key that starts like this. */
export function keysUnder(folder: string): string[] {
  const keys = [...new Set([...savedKeys(), ...unsaved.keys()])];
  return keys.filter((key) => key.startsWith(folder)).map((key) => key.slice(folder.length));
}
