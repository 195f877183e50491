import { inspect } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { Client } from '../src/node.ts';
import { serve } from './real.ts';
import { cases } from './values.ts';

const room = await new Client((await serve('values')).url).join();
afterAll(() => room.leave());

/** Unlike `toEqual`, it shows the order of keys. */
const text = (value: unknown) => inspect(value, { depth: null });
const nested = (depth: number): unknown => (depth ? [nested(depth - 1)] : 1);

test.each(Object.entries(cases))('%s cross in every way', async (name, value) => {
  const got: Record<string, unknown> = { field: room.world.query('Samples')[0]?.[1][name] };
  room.on(name, (event) => (got.event = event.value));
  room.handle(`Page.${name}`, (argument) => (got.argument = argument));
  room.emit(name, { value });
  got.result = await room.invoke(`Values.${name}`, value); // the server refuses anything but the original
  for (const way of ['field', 'event', 'argument', 'result']) expect(text(got[way]), way).toBe(text(value));
});

test("a field has the server's value, whatever its annotation", () => {
  expect(room.world.query('Inexact')[0]?.[1]).toEqual({
    unset: null,
    endless: [NaN, -Infinity],
    whole: 2n ** 60n + 1n,
    half: 0.5,
    pair: [1, 2],
    items: [{ $type: 'Axe', weight: 1, edge: 0.5 }],
    aim: [1, 2],
  });
});

test('fields with defaults may be left out, and a small int may be a bigint', async () => {
  await expect(room.invoke('Values.family', [{ weight: 2n }, { $type: 'Axe' }])).rejects.toThrow(
    'got [Item(weight=2), Axe(weight=1, edge=0.5)]',
  );
});

test.each<[string, unknown, string]>([
  ['ints', [1, 2 ** 53], 'Values.ints.value[1] must be int, not 9007199254740992. Beyond 2^53, use a bigint.'],
  ['ints', [0.5], 'value[0] must be int, not 0.5'],
  ['ints', undefined, 'value must be list[int], not undefined'],
  ['union_scalars', [2 ** 60], 'use a bigint'],
  ['floats', [NaN], 'value[0] must be float, not NaN'],
  ['echo', { a: [Infinity] }, 'value.a[0] must be finite'],
  ['echo', { a: new Date() }, 'value.a must be plain data, not Date'],
  ['echo', ['\ud83c'], 'value[0] has half of a surrogate pair'],
  ['echo', { '\ud83c': 1 }, 'value has half of a surrogate pair'],
  ['text_keys', new Map([['\ud83c', 1]]), 'has half of a surrogate pair'],
  ['\ud83c', 1, 'has half of a surrogate pair'],
  ['echo', 'x'.repeat(300_000), 'Values.echo has 3000'],
  ['echo', nested(31), 'Values.echo is nested too deeply'],
  ['enums', ['GREEN', [], []], 'value[0] must be enum[BLUE, RED], not "GREEN"'],
  ['enums', ['RED', ['SLOW'], []], 'value[1] must be flag[FAST, WET]'],
  ['literals', ['b'], 'value[0] must be literal['],
  ['matrix', [[1, 2], [3]], 'value[1] must be vec2, not an array of 1'],
  ['int_keys', { 1: 'a' }, 'value["1"] must be int'],
  ['family', [{ wait: 1 }], 'value[0] has no wait. It has: weight.'],
  ['family', [{ $type: 'Saw' }], 'value[0] needs one of these as its $type: Item, Axe.'],
  ['tree', { children: [{}] }, 'value.children[0].children must be list[Tree]'],
  ['optional', [7], 'value[0] must be an object, not 7'],
  ['arrays', [{ dtype: 'float32', shape: [1], data: Int32Array.of(1) }], 'value[0].data must be a Float32Array'],
  ['arrays', [{ dtype: 'int8', shape: ['\ud83c'], data: Int8Array.of(1) }], 'value[0].shape[0] has half'],
  ['ambiguous', [{ $type: 'tuple', $value: [] }], 'value[0] must be list[int] | list[int] | vec2'],
])('a wrong value is not sent: %s, %#', async (name, value, message) => {
  const error = await room.invoke(`Values.${name}`, value).catch((thrown) => thrown);
  expect(error.message).toContain(message);
  expect(['TypeError', 'RangeError']).toContain(error.name);
  expect(await room.invoke('Values.echo', nested(29))).toEqual(nested(29));
});

test.each<[string, unknown, string]>([
  ['texts', ['a', 'no uuid', '1'], 'value[1]'],
  [
    'vectors',
    [
      [1e39, 0],
      [0, 0],
      [1, 0, 0, 0],
    ],
    'value[0]',
  ],
  ['ints', [10n ** 4001n], 'value[0]'],
  ['arrays', [{ dtype: 'float32', shape: [1], data: Float32Array.of(NaN) }], 'value[0]'],
])('the server names the place of what only it can judge: %s', async (name, value, place) => {
  const error = { code: 'arguments', message: expect.stringContaining(place) };
  await expect(room.invoke(`Values.${name}`, value)).rejects.toMatchObject(error);
});
