import { expect, test } from 'vitest';
import { Client, MatchEnded, type Room } from '../src/node.ts';
import { platform } from '../src/platform.ts';
import { enter, memoryStorage, next, proxy, reconnection, serveRooms } from './real.ts';

const { url } = await serveRooms('matches');
const network = await proxy(url);
const { openSocket } = platform;
platform.openSocket = (to) => openSocket(to.replace(url, network.url)); // a lobby gives out the server's own URL

const client = new Client(url);
const coinsIn = (room?: Room) => room?.world.get(room.entity, 'Purse')?.coins;
const fails = (joining: Promise<unknown>, code: string) => expect(joining).rejects.toMatchObject({ code });

test('a join without a room goes to the first kind', async () => {
  expect((await enter(url)).address).toBe('town.1');
});

test('options and filters choose the room, and a listing shows it', async () => {
  const options = { map: 'ice', seed: 2n ** 70n };
  const { address } = await enter(url, 'arena', { options });
  const listed = { address, players: 1, seats: 2, locked: false, metadata: {}, options };
  expect(await client.listRooms('arena', { seed: options.seed })).toEqual([listed]);
  expect((await enter(url, 'arena', { options: { seed: 1 } })).address).not.toBe(address);
  expect((await enter(url, 'arena', { options, create: true })).address).not.toBe(address);
  expect((await enter(url, address)).address).toBe(address);
  await fails(enter(url, address), 'full');
  expect(coinsIn(await enter(url, 'arena', { where: { seed: 1 } }))).toBe(10);
  await fails(enter(url, 'arena', { where: { seed: 2 } }), 'missing');
  await fails(enter(url, 'arena', { options: { map: 'lava' } }), 'options');
  await fails(enter(url, 'castle'), 'missing');
  await expect(enter(url, address, { options })).rejects.toBeInstanceOf(TypeError);
});

test('only its code leads to a private room', async () => {
  const host = await enter(url, 'arena', { private: true, options: { seed: 3 } });
  expect(await client.listRooms('arena', { seed: 3 })).toEqual([]);
  expect(await enter(url, host.code?.toLowerCase())).toMatchObject({ address: host.address, code: host.code });
});

test('a locked room takes nobody new, but takes its own player back', async () => {
  const room = await enter(url, 'arena', { options: { seed: 4 } });
  await room.invoke('Match.lock');
  const listed = [{ locked: true, metadata: { phase: 'playing' } }];
  await expect.poll(() => client.listRooms('arena', { seed: 4 })).toMatchObject(listed);
  await fails(enter(url, room.address), 'locked');
  expect((await enter(url, 'arena', { options: { seed: 4 } })).address).not.toBe(room.address);
  network.cut();
  expect(await reconnection(room)).toBe(true);
});

test('a queue leads to a match, whose end gives the result', async () => {
  const rooms = [await enter(url, 'ranked')];
  expect(rooms[0]).toMatchObject({ address: 'ranked.1', entity: null });
  rooms.push(await enter(url, 'ranked'));
  await expect.poll(() => rooms.map(coinsIn)).toEqual([10, 10]);
  const result = { winner: 'ada', score: 2n ** 70n };
  const told = next((then) => rooms[1]?.onDisconnect(then));
  rooms[0]?.call('Match.end', result);
  expect(await Promise.all(rooms.map((room) => room.ended))).toEqual([result, result]);
  expect(await told).toStrictEqual([new MatchEnded(result), false]);
});

test('a result that came during a drop still arrives, and a reload then resumes nothing', async () => {
  const [storage, copy] = [memoryStorage(), memoryStorage()];
  const room = await enter(url, 'arena', { create: true, storage });
  for (const [key, value] of storage.items) copy.setItem(key, value);
  network.silenced = network.connections;
  const other = await enter(url, room.address);
  other.call('Match.end', null);
  await other.ended;
  network.cut();
  expect(await room.ended).toBeNull();
  expect(await new Client(url, { storage: copy }).resume()).toBeUndefined();
  expect([storage.items.size, copy.items.size]).toEqual([0, 0]);
});

test('the client follows a move, and a reload resumes in the new room', async () => {
  const storage = memoryStorage();
  const room = await enter(url, 'town', { storage });
  const { id } = room;
  await room.invoke('Match.earn', 5);
  room.call('Match.fight');
  expect(await next((then) => room.onDisconnect(then))).toMatchObject([
    { code: 'moved', message: 'Moving to another room.' },
    true,
  ]);
  expect(await reconnection(room)).toBe(false);
  expect([room.id, room.address, coinsIn(room)]).toEqual([id, expect.stringMatching(/^arena\./), 15]);
  expect(room.world.query('Purse')).toHaveLength(1);
  const reloaded = await new Client(url, { storage }).resume();
  expect([reloaded?.id, reloaded?.address, coinsIn(reloaded)]).toEqual([id, room.address, 15]);
  reloaded?.leave();
});
