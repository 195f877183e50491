/** Lists of callbacks. */

/** Removes a listener. */
export type Unsubscribe = () => void;

/** Runs the game's code. Its error is logged, so that it can't end the connection. */
export function guarded<A extends unknown[]>(listener: (...args: A) => unknown, ...args: A): void {
  try {
    const result = listener(...args);
    if (result instanceof Promise) result.catch(console.error);
  } catch (error) {
    console.error(error);
  }
}

export class Listeners<A extends unknown[]> {
  readonly #all = new Set<{ listener: (...args: A) => unknown }>();

  get size(): number {
    return this.#all.size;
  }

  add(listener: (...args: A) => unknown): Unsubscribe {
    const entry = { listener };
    this.#all.add(entry);
    return () => void this.#all.delete(entry);
  }

  /** A listener that is added meanwhile waits for the next time. */
  emit(...args: A): void {
    for (const entry of [...this.#all]) if (this.#all.has(entry)) guarded(entry.listener, ...args);
  }
}

/** Returns a map's value, which `create` makes the first time. */
export function ensure<K, V>(map: Map<K, V>, key: K, create: () => NoInfer<V>): V {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}
