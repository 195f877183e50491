/** Servers that are broken, newer or older, and moments that a real server can't be made to hit. */

import { encode } from '@msgpack/msgpack';
import { expect, test, vi } from 'vitest';
import { Refused } from '../src/node.ts';
import { ADD, client, EDIT, FACTS, joined, latest, RESET, SCHEMA, SET, SPOT, WELCOME, wait } from './scripted.ts';

const PROTOCOL = { name: 'RemoteError', code: 'protocol' };
const ONE_SPOT = [[ADD, SPOT, [1], 0, [0]]];
const FIRST = [WELCOME, ['schema', SCHEMA], ['state', 0, ONE_SPOT, RESET]];
const SEAT = { address: 'arena.1', url: 'ws://127.0.0.1:1', ticket: 'ticket' };
const state = (...block: unknown[]) => [['state', 1, [block], {}]];
const outcome = (promise: Promise<unknown>) => promise.catch((error) => error);

const FRAMES: Record<string, unknown> = {
  'no bytes': new Uint8Array(),
  'cut short': encode([WELCOME]).slice(0, -3),
  'not MessagePack': Uint8Array.of(0xc1),
  text: 'hello',
  'empty text': '',
  nil: null,
  'a map': {},
  'text as a message': ['state'],
  'no op': [[]],
  'a bye without a code': [['bye']],
  'a welcome without facts': [['welcome', 1, 'token', false]],
};

test.each(
  Object.entries({
    ...FRAMES,
    'a schema without lists': [['schema', {}]],
    'text as an entity': [['entity', 'me']],
    'text as a tick': [['state', 'now', [], {}]],
    'a call without arguments': [['call', 1, 'Page.ask']],
    'an error without a code': [['error', 1]],
    'an event without fields': [['event', 0]],
    'a pong without a clock': [['pong', 0]],
    'text as an ack': [['ack', 'all']],
    'an unknown component': state(ADD, 9, [1]),
    'an unknown field': state(SET, SPOT, [1], 9, [0]),
    'an unknown entity': state(SET, SPOT, [2], 0, [0]),
    'a short column': state(ADD, SPOT, [2, 1], 0, [0]),
    'an unknown format': state(SET, SPOT, [1], 0, Uint8Array.of(9, 0)),
    'half a number': state(SET, SPOT, [1], 0, Uint8Array.of(0, 1, 2)),
    'an edit of a number': state(EDIT, SPOT, [1], 0, [[[['a', 'b'], 1]]]),
    'an endless run of ids': state(ADD, SPOT, [-1e15]),
    'text as an id': state(ADD, SPOT, ['1']),
  }),
)('a malformed frame ends the connection: %s', async (_, frame) => {
  const { room, server } = await joined(ONE_SPOT);
  const call = outcome(room.invoke('Game.hang'));
  await server.deliver(frame);
  expect([room.status, server.readyState, vi.getTimerCount()]).toEqual(['offline', 3, 0]);
  expect([await outcome(room.ended), await call]).toMatchObject([PROTOCOL, { code: 'lost' }]);
});

test.each(
  Object.entries({
    ...FRAMES,
    'a tick rate below zero': [['welcome', 1, 'token', false, { ...FACTS, tick_rate: -1 }], ...FIRST.slice(1)],
    'an endless tick rate': [['welcome', 1, 'token', false, { ...FACTS, tick_rate: Infinity }], ...FIRST.slice(1)],
  }),
)('a malformed first frame fails the join: %s', async (_, frame) => {
  const joining = outcome(client().join());
  await latest().deliver(frame);
  await wait(60_000);
  expect(await joining).toMatchObject(PROTOCOL);
});

test.each([null, 7, {}, { lobbies: 7 }, Uint8Array.of(0xc1)])(
  "a lobby's malformed reply is an error: %j",
  async (reply) => {
    for (const ask of [
      () => client().join('arena'),
      () => client().listRooms(),
      () => client().account.logIn({ guest: true }),
    ]) {
      const asking = outcome(ask());
      await latest().deliver(reply);
      await wait(60_000);
      expect(await asking).toMatchObject(PROTOCOL);
    }
  },
);

test.each([[[]], [[WELCOME]]])('a server that stops answering fails the join: %#', async (messages) => {
  const joining = outcome(client().join());
  await latest().deliver(messages);
  await wait(20_000);
  expect(await joining).toMatchObject({ code: 'lost' });
});

test('with an endless timeout, a slow server is waited for', async () => {
  const joining = client({ timeout: Infinity }).join();
  await wait(60_000);
  await latest().deliver(FIRST);
  expect((await joining).status).toBe('connected');
});

test('a server of protocol 1 is named as too old', async () => {
  const joining = outcome(client().join());
  await latest().say(['welcome', 1, 'token', false, { tick_rate: 20 }], ['state', { tick: 1 }]);
  expect(await joining).toMatchObject({ code: 'version', message: expect.stringContaining('only protocol 1') });
});

test('what a later server may add is ignored, but an unknown bye is final', async () => {
  const joining = client().join();
  await latest().say(['constructor']);
  await latest().say(...FIRST, ['news', 1], ['state', 1, [[9], [SET, SPOT, [1], 0, [5]]], { more: 1 }, 'more']);
  const room = await joining;
  await latest().say(['event', 'Unheard', {}], ['result', 99, null]);
  await wait(1);
  expect(room.world.get(1, 'Spot')).toEqual({ x: 5 });
  await latest().say(['bye', 'eclipse', 'Dark.']);
  expect([room.status, await outcome(room.ended)]).toMatchObject(['offline', { code: 'eclipse' }]);
});

test('a join by kind asks again if its room was locked meanwhile, also when it named no kind', async () => {
  const joining = client().join();
  await latest().say(['bye', 'rooms', '']);
  for (const answer of [[['bye', 'locked', '']], FIRST]) {
    expect(latest().sent).toMatchObject([{ op: 'join_or_create' }]);
    await latest().deliver(SEAT);
    await latest().deliver(answer);
  }
  expect((await joining).address).toBe('arena.1');
});

test('a move to a room that has ended leads back', async () => {
  const joining = client().join('arena');
  await latest().deliver(SEAT);
  await latest().say(...FIRST, ['bye', 'moved', 'duel.1 held']);
  await joining;
  await wait(101);
  expect(latest().sent).toMatchObject([{ op: 'join', room: 'duel.1', held: 'held' }]);
  await latest().deliver({ error: 'missing', message: '' });
  expect(latest().sent).toMatchObject([{ op: 'join', room: 'arena.1', held: 'ticket' }]);
});

test('the client gives up when the seat has expired', async () => {
  const [{ room, server }, retries] = [await joined(), [] as boolean[]];
  room.onDisconnect((_error, retrying) => retries.push(retrying));
  server.close();
  await wait(60_000);
  expect([retries, room.status, vi.getTimerCount()]).toEqual([[true, false], 'offline', 0]);
});

test('leaving during a reconnection gives up the seat, and leaves nothing running', async () => {
  const { room, server } = await joined();
  server.close();
  await wait(101);
  room.leave();
  await wait(0);
  expect(latest().sent.map(([op]) => op)).toEqual(['hello', 'bye']);
  expect([latest().readyState, vi.getTimerCount()]).toEqual([3, 0]);
});

test('if one listener leaves at a drop, the last that the others hear is the end', async () => {
  const [{ room, server }, retries] = [await joined(), [] as boolean[]];
  room.onDisconnect(() => room.leave());
  room.onDisconnect((_error, retrying) => retries.push(retrying));
  server.close();
  await wait(0);
  expect([retries, vi.getTimerCount()]).toEqual([[false], 0]);
});

test('an onAdd that is added in a listener hears of each entity once', async () => {
  const [{ room, server }, heard] = [await joined(), [] as number[]];
  room.onAdd('Spot', (entity) => entity === 1 && room.onAdd('Spot', (each) => heard.push(each)));
  await server.deliver(state(ADD, SPOT, [1, 1], 0, [0, 0]));
  expect(heard).toEqual([1, 2]);
});

test("a long refusal is cut to the server's limit, and a late reply doesn't go to the next socket", async () => {
  const { room, server } = await joined();
  room.handle('Page.refuse', () => Promise.reject(new Refused('語'.repeat(500))));
  room.handle('Page.dawdle', () => new Promise((resolve) => setTimeout(resolve, 500)));
  await server.say(['call', 1, 'Page.refuse', [], {}], ['call', 2, 'Page.dawdle', [], {}]);
  expect(server.sentOf('error')).toEqual([[1, 'refused', expect.stringMatching(/^語+$/)]]);
  server.close();
  await wait(101);
  await latest().deliver(FIRST);
  await wait(500);
  expect([room.status, latest().sentOf('result')]).toEqual(['connected', []]);
});

test("pings give the round trip and the server's time", async () => {
  const { room, server } = await joined();
  await wait(200);
  await server.say(['pong', server.sentOf('ping')[0]?.[0], 50], ['ping', 7]);
  expect([room.roundTrip, room.serverTime]).toEqual([expect.closeTo(0.2), expect.closeTo(50.1)]);
  expect(server.sentOf('pong')).toEqual([[7, expect.any(Number)]]);
});
