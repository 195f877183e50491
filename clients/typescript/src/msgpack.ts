/** MessagePack, in which each map is read as a `Map`, and an integer beyond 2^53 as a bigint. */

import { Decoder, Encoder } from '@msgpack/msgpack';
import type { Data } from './game.ts';

const MAX_NESTING = 32;
const text = new TextDecoder('utf-8', { ignoreBOM: true });
const encoder = new Encoder({ useBigInt64: true, ignoreUndefined: true, maxDepth: MAX_NESTING + 1 });

// The library reads a map as an object, which would turn integer keys into text, sort them, and refuse `__proto__`.
// So each key first gets a prefix for its type.
const decoder = new Decoder({
  useBigInt64: true,
  keyDecoder: {
    canBeCached: () => true,
    decode: (bytes, at, length) => `"${text.decode(bytes.subarray(at, at + length))}`,
  },
  mapKeyConverter: (key) => (typeof key === 'string' ? key : `#${key}`),
});

export const decode = (bytes: Uint8Array): Data => revive(decoder.decode(bytes));

/** Takes written values, for which the library has only this one error. */
export function encode(value: unknown, what = 'The message'): Uint8Array<ArrayBuffer> {
  try {
    return encoder.encode(value);
  } catch (cause) {
    throw new RangeError(`${what} is nested too deeply. A message may have ${MAX_NESTING} levels.`, { cause });
  }
}

function revive(data: Data): Data {
  if (typeof data === 'bigint') return Number.isSafeInteger(Number(data)) ? Number(data) : data;
  if (typeof data !== 'object' || data === null || data instanceof Uint8Array) return data;
  if (Array.isArray(data)) return data.map(revive);
  const keyOf = (key: string) => (key[0] === '#' ? revive(BigInt(key.slice(1))) : key.slice(1));
  return new Map(Object.keys(data).map((key) => [keyOf(key), revive(data[key])]));
}
