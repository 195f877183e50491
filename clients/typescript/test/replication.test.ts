import { expect, test, vi } from 'vitest';
import type { Room } from '../src/node.ts';
import { architect, enter, serve, start } from './real.ts';

type Fields = Record<string, unknown>;

const PLANS = ['', 'save', '', 'drop', '', 'load', 'rate', '', 'drop', 'save', 'rate', 'load', 'drop', 'rate', ''];

/** In the form that the game's `describe` gives. */
function describe(components: Iterable<[string, Fields]>) {
  const pairs = (key: string, value: unknown) =>
    key === '$type' ? undefined : value instanceof Map ? [...value] : value;
  return JSON.parse(JSON.stringify(Object.fromEntries(components), pairs));
}

/** A copy of the world that only listeners keep up to date. It also notes each call that makes no sense. */
function mirrorOf(room: Room) {
  const [mirror, surprises] = [new Map<string, Fields>(), [] as string[]];
  for (const name of ['Spot', 'Heat', 'Bag', 'Diary', 'Score']) {
    const keyOf = (entity: number, component: Fields) => `${entity} ${component.$type ?? name}`;
    room.onAdd(name, (entity, component) => {
      if (mirror.has(keyOf(entity, component))) surprises.push(`added ${keyOf(entity, component)} twice`);
      mirror.set(keyOf(entity, component), structuredClone(component));
    });
    room.onChange(name, (entity, component, fields) => {
      const copy = mirror.get(keyOf(entity, component));
      if (copy) for (const field of fields) copy[field] = structuredClone(component[field]);
      else surprises.push(`changed the missing ${keyOf(entity, component)}`);
    });
    room.onRemove(name, (entity, component) => {
      if (!mirror.delete(keyOf(entity, component))) surprises.push(`removed the missing ${keyOf(entity, component)}`);
    });
  }
  return { mirror, surprises };
}

test("in a seeded run, the world and a mirror of it equal the Python client's world", async () => {
  const server = await serve('chaos');
  await start(['python', ...architect('run', 'chaos'), '--connect', server.url], /Watching/);
  const room = await enter(server.url);
  const { mirror, surprises } = mirrorOf(room);
  const seen = new Set<string | undefined>();
  let drops = 0;
  room.onDisconnect(() => drops++);
  const checkpoint = () =>
    vi.waitFor(async () => JSON.parse((await room.invoke('Chaos.checkpoint')) ?? 'not yet'), { timeout: 30_000 });
  await checkpoint();
  for (const plan of PLANS) {
    room.call('Chaos.play', plan);
    const expected = await checkpoint();
    const components = [0, ...room.world.entities()].flatMap((entity) =>
      Object.entries(room.world.componentsOf(entity)).map(([name, fields]): [string, Fields] => [
        `${entity} ${name}`,
        fields,
      ]),
    );
    expect(describe(components), plan).toEqual(expected);
    expect(describe(mirror), plan).toEqual(expected);
    for (const key of Object.keys(expected)) seen.add(key.split(' ')[1]);
  }
  expect(surprises).toEqual([]);
  expect([...seen].sort()).toEqual(['Bag', 'Chest', 'Diary', 'Heat', 'Score', 'Spot']);
  expect(drops).toBe(3);
  expect(server.output()).not.toContain('Traceback');
});
