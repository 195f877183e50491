import { expect, test, vi } from 'vitest';
import type { Room } from '../src/node.ts';
import { FLIP_X, patchGrid, TileMap } from '../src/tilemap.ts';
import { enter, next, serve } from './real.ts';

const { url } = await serve('map');
const mapOf = (room: Room) => new TileMap(room.world.query('TileMap')[0]?.[1].grid);

/** It looks at every cell, and at a ring of those off the map. */
async function expectSameAsPython(room: Room) {
  const map = mapOf(room);
  const around = (count: number) => Array.from({ length: count + 2 }, (_, i) => i - 1);
  const cells = around(map.rows).flatMap((row) => around(map.columns).map((column) => [column, row] as const));
  const read = cells.map((cell) => [map.isSolid(...cell), map.tile('ground', ...cell), map.tile(2, ...cell)]);
  expect(read).toEqual(await room.invoke('Maps.read', cells));
}

test('a Tiled map has its size, its layers and its tiles', async () => {
  const room = await enter(url);
  const map = mapOf(room);
  expect([map.columns, map.rows, map.tileSize]).toEqual([20, 14, [32, 24]]);
  expect([map.properties, map.background]).toEqual([{ music: 'drip' }, '#102030']);
  expect(map.layers).toMatchObject([
    { name: 'ground', kind: 'tiles', visible: true, opacity: 1, offset: [0, 0] },
    { name: 'things', kind: 'objects', objects: expect.arrayContaining([expect.objectContaining({ name: 'start' })]) },
    { name: 'shifted', opacity: 0.5, offset: [10, -24] },
  ]);
  expect([map.tile('ground', 1, 1), map.cell('ground', 1, 1)]).toEqual([5, FLIP_X + 5]);
  expect(map.tileInfo(6)).toMatchObject({ kind: 'door', properties: { keys: 2 } });
  const areas = Array.from({ length: 25 }, (_, id) => map.tileInfo(id)?.area ?? null);
  expect(areas).toEqual(await room.invoke('Maps.areas', 25));
  await expectSameAsPython(room);
});

test('edits arrive as patches, which leave an earlier grid as it was', async () => {
  const Grid = vi.fn(patchGrid);
  const room = await enter(url, undefined, { patches: { Grid } });
  const first = room.world.query('TileMap')[0]?.[1].grid;
  const copy = structuredClone(first);
  for (let seed = 0; seed < 60; seed++) {
    await Promise.all([next((then) => room.onChange('TileMap', then)), room.invoke('Maps.edit', seed)]);
    await expectSameAsPython(room);
  }
  expect(Grid).toHaveBeenCalledTimes(60);
  expect(first).toEqual(copy);
});

test('a wrong grid, layer or cell is an error that says what to give', async () => {
  const map = mapOf(await enter(url));
  expect(() => new TileMap({})).toThrow('Give the `grid` of a TileMap component.');
  expect(() => map.tile('things', 0, 0)).toThrow('no tile layer things. Its tile layers are: ground, shifted.');
  expect(() => map.isSolid(0.5, 1)).toThrow('A cell is two whole numbers, not (0.5, 1).');
});
