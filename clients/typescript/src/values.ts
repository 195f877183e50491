/** What reading and writing values share. docs/protocol.md describes the written forms, under "Values". */

import type { Data } from './game.ts';
import type { Member, Type } from './schema.ts';

export const TAG = '$type';
export const VALUE = '$value';

/** JavaScript has no array of float16 everywhere, so those stay as their bits. */
export const ARRAY_TYPES = {
  bool: Uint8Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  float16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** A NumPy array. `data` holds its numbers in row order. */
export interface NdArray {
  dtype: string;
  shape: number[];
  data: InstanceType<(typeof ARRAY_TYPES)[keyof typeof ARRAY_TYPES]>;
}

const SCALARS = ['none', 'bool', 'int', 'float', 'entity', 'str', 'bytes', 'literal'];
const SHAPES = [
  ['str', 'literal', 'enum', 'text'],
  ['list', 'tuple', 'vector', 'flag'],
];

export const isScalar = (type: Type): boolean => SCALARS.includes(type.kind);

/** Within `Any`: whether the server knows the types inside a value that has this tag, so that they have no tags. */
export const isTyped = (tag: Data): boolean => ![undefined, 'tuple', 'frozenset', 'deque'].includes(tag);

/** Whether another member of its union looks the same in JavaScript. Its value then keeps its tag. */
export function isAmbiguous(member: Member, members: Member[]): boolean {
  const shape = SHAPES.find((kinds) => kinds.includes(member.type.kind)) ?? [member.type.kind];
  return members.some((other) => other !== member && shape.includes(other.type.kind));
}

/** Compares two values deeply. Numbers may differ by `tolerance`. */
export function isEqual(a: Data, b: Data, tolerance = 0): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a === 'number' && typeof b === 'number') return Math.abs(a - b) <= tolerance;
  if (!a || !b || typeof a !== 'object' || a.constructor !== b.constructor) return false;
  if (a instanceof Map || a instanceof Set) return isEqual([...a], [...b], tolerance);
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => isEqual(a[key], b[key], tolerance));
}
