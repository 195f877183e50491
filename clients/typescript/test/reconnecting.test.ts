import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { Client, ConnectionLost, Refused, type Room } from '../src/node.ts';
import { enter, memoryStorage, next, proxy, reconnection, serve, temporaryFolder } from './real.ts';

const { url } = await serve('plain');
const coinsIn = (room?: Room) => room?.world.get(room.entity, 'Purse')?.coins;
beforeEach(() => void vi.spyOn(console, 'error').mockImplementation(() => {})); // nothing handles Popup.show

test('@Authenticate decides who joins, and a second login replaces the first', async () => {
  await expect(enter(url, '', { credentials: 'mallory' })).rejects.toStrictEqual(new Refused('Not you.'));
  await expect(enter(url, '', { credentials: 5 })).rejects.toMatchObject({ code: 'arguments' });
  const first = await enter(url.replace('ws', 'http'), '', { credentials: 'ada' });
  const second = await enter(url, '', { credentials: 'ada' });
  await expect(first.ended).rejects.toMatchObject({ code: 'replaced' });
  expect([second.id, second.address]).toEqual(['ada', undefined]);
});

test('a join that goes nowhere says why', async () => {
  const network = Object.assign(await proxy(url), { down: true });
  await expect(enter(network.url)).rejects.toThrow(`Can't connect to ${new URL(network.url).host}.`);
  await expect(enter(url, 'arena')).rejects.toThrow('This server has no rooms.');
  expect(() => new Client('localhost:8765')).toThrow("is not a server's URL");
});

test('after a drop, the seat is resumed, and listeners hear only what has changed', async () => {
  const network = await proxy(url);
  const [room, other, heard] = [await enter(network.url), await enter(url), [] as unknown[]];
  await room.invoke('Game.earn', 5);
  room.onAdd('Purse', (entity) => heard.push(['add', entity]));
  room.onChange('Purse', (entity, { coins }) => heard.push([entity, coins, room.status]));
  room.onRemove('Purse', (entity) => heard.push(['remove', entity]));
  heard.length = 0;
  const [purse, hanging] = [room.world.get(room.entity, 'Purse'), room.invoke('Game.hang')];
  network.down = true;
  network.cut();
  await expect(hanging).rejects.toBeInstanceOf(ConnectionLost);
  expect(room.status).toBe('reconnecting');
  room.call('Game.earn', 100); // it is dropped
  await other.invoke('Game.earn', 7);
  await expect.poll(() => network.connections).toBeGreaterThan(2);
  network.down = false;
  expect(await reconnection(room)).toBe(true);
  expect(heard).toEqual([[other.entity, 7, 'connected']]);
  expect(room.world.get(room.entity, 'Purse')).toBe(purse);
  expect(purse.coins).toBe(5);
});

test('a network that falls silent counts as a drop', async () => {
  const network = await proxy(url);
  const room = await enter(network.url, '', { timeout: 3 });
  network.silenced = 1;
  expect(await next((then) => room.onDisconnect(then))).toEqual([
    new ConnectionLost('The server did not answer.'),
    true,
  ]);
  expect(await reconnection(room)).toBe(true);
});

test('each page reload resumes the seat, until the player leaves', async () => {
  const storage = memoryStorage();
  const reload = () => new Client(url, { storage }).resume();
  expect(await reload()).toBeUndefined();
  const first = await enter(url, '', { storage, credentials: 'a secret' });
  await first.invoke('Game.earn', 5);
  expect([...storage.items.values()].join()).not.toContain('secret');
  await reload();
  await expect(first.ended).rejects.toMatchObject({ code: 'replaced' });
  const third = await reload();
  expect([third?.id, coinsIn(third)]).toEqual([first.id, 5]);
  third?.leave();
  expect(storage.items.size).toBe(0);
});

test('a storage that is full or damaged stops nothing', async () => {
  const storage = { ...memoryStorage(), getItem: () => '{', setItem: () => expect.unreachable('It is full.') };
  expect(await new Client(url, { storage }).resume()).toBeUndefined();
  expect(coinsIn(await enter(url, '', { storage }))).toBe(0);
});

test.each(['stop', 'kill'] as const)('after a server restarts (%s), the client logs in again', async (how) => {
  const options = ['--save', join(temporaryFolder(), 'world.db')];
  const server = await serve('plain', ...options);
  const network = await proxy(server.url);
  const room = await enter(network.url, '', { credentials: 'ada' });
  await room.invoke('Game.earn', 5);
  const [removed, back] = [vi.fn(), reconnection(room)];
  room.onRemove('Purse', removed);
  await server[how]();
  network.target = (await serve('plain', ...options)).url;
  expect(await back).toBe(false);
  expect([room.id, coinsIn(room), removed.mock.calls.length]).toEqual(['ada', how === 'stop' ? 5 : 0, 1]);
});
