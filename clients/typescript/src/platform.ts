/** What differs between a browser and Node. These are a browser's, and node.ts replaces them. */

import { guarded } from './listeners.ts';

/** Where a client keeps its seat and its login, such as `sessionStorage`. */
export interface KeyValueStorage {
  getItem(key: string): string | null;
  setItem(key: string, value: string): void;
  removeItem(key: string): void;
}

export const platform = {
  openSocket: (url: string): WebSocket => new WebSocket(url),

  storage(): KeyValueStorage | null {
    try {
      return sessionStorage;
    } catch {
      return null; // a worker has none, and an embedded page may be denied it
    }
  },
};

/** Like `setTimeout`, in seconds. That would fire at once for a time beyond 24 days, such as `Infinity`. */
export const startTimer = (callback: () => void, seconds: number): ReturnType<typeof setTimeout> =>
  setTimeout(callback, Math.min(1000 * seconds, 2 ** 31 - 1));

/** One stored value. A game goes on without it if the storage is full or damaged. */
export class Saved<T> {
  readonly #storage: KeyValueStorage | null;
  readonly #key: string;

  constructor(storage: KeyValueStorage | null, key: string) {
    this.#storage = storage;
    this.#key = key;
  }

  get(): T | null {
    try {
      return JSON.parse(this.#storage?.getItem(this.#key) ?? 'null');
    } catch {
      return null;
    }
  }

  set(value: T | null): void {
    if (value) guarded(() => this.#storage?.setItem(this.#key, JSON.stringify(value)));
    else this.#storage?.removeItem(this.#key);
  }
}
