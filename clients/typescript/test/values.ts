/** The `CASES` of games/values/game.py, as JavaScript has them. */

const edges = [31n, 32n, 53n, 63n, 64n, 200n]
  .flatMap((bits) => [-1n, 0n, 1n].flatMap((step) => [2n ** bits + step, -(2n ** bits + step)]))
  .map((int) => (-(2n ** 53n) < int && int < 2n ** 53n ? Number(int) : int));

// biome-ignore format: a line for each case
export const cases = {
  scalars: [null, true, 'héllo 🌍\0', Uint8Array.of(0, 255), 2 ** 40],
  long_text: 'é🌍'.repeat(300),
  ints: edges,
  floats: [0.1, 3, 2 ** 40, -(2 ** 63), 1e300, 5e-324],
  literals: ['a', 2, true, null, Uint8Array.of(98), 1152921504606846976n, 1180591620717411303424n],
  enums: ['BLUE', ['FAST', 'WET'], []],
  collections: [[1, 2], [1, 2], ['a']],
  bounded: [1],
  vectors: [[0.5, 2], [2n ** 62n, -1], [1, 2, 3, 4]],
  matrix: [[1, 2], [3, 4]],
  text_keys: new Map([['2', 1], ['1', 2], ['__proto__', 3], ['$type', 4], ['', 5]]),
  int_keys: new Map<number | bigint, string>([[2, 'a'], [-1, 'b'], [2 ** 40, 'c'], [2n ** 63n, 'd']]),
  huge_keys: new Map<number | bigint, string>([[2n ** 70n, 'a'], [1, 'b']]),
  tuple_keys: new Map([[[2, 1], { column: 1, row: 2 }]]),
  enum_keys: new Map([['BLUE', 1], ['RED', 2]]),
  mixed_keys: new Map<number | string, number>([['1', 1], [1, 2]]),
  family: [{ weight: 2 }, { $type: 'Axe', weight: 3, edge: 0.5 }],
  tree: { children: [{ children: [] }] },
  typed_dicts: [{ kills: 1 }, { kills: 2, title: 'Sir' }],
  to_data: [new Map([[1, 'a']]), { $type: 'Spell', $value: new Map([[2, 'b']]) }],
  texts: ['a/b', '00000000-0000-0000-0000-000000000001', '1.50'],
  times: ['2026-01-02', '2026-01-02T03:04:00Z', '12:00:00', 'PT90S'],
  arrays: [
    { dtype: 'int16', shape: [1, 2], data: Int16Array.of(1, 2) },
    { dtype: 'uint64', shape: [1], data: BigUint64Array.of(2n ** 63n) },
    { dtype: 'bool', shape: [1], data: Uint8Array.of(1) },
  ],
  optional: [null, { $type: 'Axe', weight: 1, edge: 0.5 }],
  union_scalars: [1, 2 ** 40, 2n ** 60n, -(2n ** 70n), 'RED', Uint8Array.of(97), false, null],
  union_classes: [
    { $type: 'Item', weight: 1 },
    { $type: 'Axe', weight: 1, edge: 0.5 },
    { $type: 'Cell', column: 1, row: 2 },
    { $type: 'Stats', kills: 1 },
    { $type: 'Scroll', $value: new Map([[1, 'a']]) },
    { $type: 'Spell', $value: new Map() },
  ],
  union_others: [
    { $type: 'enum[BLUE, RED]', $value: 'RED' },
    [1],
    new Map([[1, 'a']]),
    { dtype: 'float64', shape: [1], data: Float64Array.of(0.5) },
  ],
  ambiguous: [{ $type: 'list[int]', $value: [1] }, { $type: 'set[int]', $value: [1] }, { $type: 'vec2', $value: [1, 2] }],
  ambiguous_maps: [
    { $type: 'dict[str, int]', $value: new Map([['1', 1]]) },
    { $type: 'dict[int, int]', $value: new Map([[1, 1]]) },
  ],
  numbers: [1, 0.5, 2n ** 60n, 1e300],
  any_plain: { a: [1, 0.5, null, Uint8Array.of(97)], ['__proto__']: { constructor: true } },
  any_ints: edges,
  any_collections: [
    new Set([3]),
    new Map([[1, new Set([2])]]),
    new Map([['$type', 'int']]),
    new Map([[{ $type: 'tuple', $value: [1, 2] }, 2n ** 70n]]),
  ],
  any_tagged: [
    { $type: 'tuple', $value: [1, new Set([2]), new Map([[3, 4]])] },
    { $type: 'frozenset', $value: [1] },
    { $type: 'vec2', $value: [1, 2] },
    { $type: 'Declared', $value: { by_number: new Map([[1, 2n ** 70n]]) } },
  ],
};
