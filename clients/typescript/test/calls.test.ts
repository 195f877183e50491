import { expect, test, vi } from 'vitest';
import { CallTimeout, ConnectionLost, Refused } from '../src/node.ts';
import { enter, next, serve } from './real.ts';

const { url } = await serve('plain');
const logged = () => vi.spyOn(console, 'error').mockImplementation(() => {});
const fail = () => {
  throw new Error('A bug in the page.');
};

async function join() {
  const room = await enter(url);
  room.handle('Popup.show', () => {});
  return room;
}

test('what the server sends on Joined reaches listeners that are added after the join', async () => {
  const [room, heard] = [await enter(url), [] as unknown[]];
  room.on('Waved', (event) => heard.push(event));
  room.handle('Popup.show', (...args) => heard.push(args));
  expect(room.world.get(room.entity, 'Purse')).toEqual({ coins: 0 });
  await expect.poll(() => heard).toEqual([{ hand: 'hello', times: 1 }, [[1], { by: 'name' }]]);
});

test('arguments may be left out or given by keyword, and their effect comes before the reply', async () => {
  const room = await join();
  room.call('Game.earn');
  expect(await room.invoke('Game.earn', undefined, 10, { bonus: 100 })).toBe(10);
  expect(room.world.get(room.entity, 'Purse').coins).toBe(111);
});

test.each<[unknown[], string]>([
  [[1, 1, {}, 1], 'Game.earn takes at most 3 arguments, not 4.'],
  [[1, 1, 5], 'Game.earn must be an object, not 5.'],
  [[1, 1, { coins: 5 }], 'Game.earn has no coins. It has: bonus.'],
])('wrong arguments throw: %j', async (args, message) => {
  const room = await join();
  expect(() => room.call('Game.earn', ...args)).toThrow(message);
});

test('a failed call has a typed error', async () => {
  const room = await join();
  await expect(room.invoke('Game.earn', -1)).rejects.toStrictEqual(new Refused('No debts.'));
  await expect(room.invoke('Game.earn', 1, 0)).rejects.toMatchObject({ code: 'failed' });
  await expect(room.invoke('Game.steal')).rejects.toMatchObject({ code: 'unknown' });
  await expect(room.invokeWithin(0.01, 'Game.hang')).rejects.toBeInstanceOf(CallTimeout);
  await expect(room.invokeWithin(0, 'Game.hang')).rejects.toBeInstanceOf(RangeError);
  const hanging = room.invokeWithin(Infinity, 'Game.hang');
  room.call('Game.kick');
  await expect(hanging).rejects.toStrictEqual(new ConnectionLost('Game.hang got no reply: Go.'));
  await expect(room.ended).rejects.toMatchObject({ code: 'kicked', message: 'Go.' });
  await expect(room.invoke('Game.earn')).rejects.toBeInstanceOf(ConnectionLost);
});

test.each<[string, ((question: string, keywords: { loudly: boolean }) => unknown) | null, unknown, number]>([
  ['a result', async (question, { loudly }) => question.length + Number(loudly), 10, 0],
  ['a refusal', () => Promise.reject(new Refused('No \ud83c.')), 'refused: No .', 0],
  ['an error', fail, 'failed: Page.ask failed on the client.', 1],
  ['a wrong result', () => 'many', 'failed: Page.ask failed on the client.', 1],
  ['no handler', null, "unknown: There is no remote method 'Page.ask' on the client.", 1],
])("the server's call gets %s", async (_, handler, outcome, errors) => {
  const [room, log] = [await join(), logged()];
  if (handler) room.handle('Page.ask', handler);
  expect(await room.invoke('Game.ask')).toBe(outcome);
  expect(log).toHaveBeenCalledTimes(errors);
});

test('an event goes both ways, past listeners that throw, reject or unsubscribe', async () => {
  const room = await join();
  await room.invoke('Game.earn'); // the greeting has passed
  const [log, removed] = [logged(), vi.fn()];
  room.on('Waved', fail);
  room.on('Waved', async () => fail());
  room.on('Waved', () => remove());
  const remove = room.on('Waved', removed);
  room.emit('Waved', { hand: 'left' });
  expect(await next((then) => room.on('Waved', then))).toEqual([{ hand: 'left', times: 2 }]);
  await room.invoke('Game.earn');
  expect([log.mock.calls.length, removed.mock.calls.length]).toEqual([2, 0]);
  expect(() => room.emit('Bowed', {})).toThrow('The server takes no event Bowed');
});

test.each(['onAdd', 'onChange', 'onState', 'onTick', 'event', 'handler'])('a player may leave in %s', async (where) => {
  const [room, watcher, log, ends] = [await join(), await join(), logged(), vi.fn()];
  const leave = () => room.leave();
  room.onDisconnect(ends);
  if (where === 'onAdd' || where === 'onChange') room[where]('Purse', leave);
  if (where === 'onState' || where === 'onTick') room[where](leave);
  room.on('Waved', ({ hand }) => where === 'event' && hand === 'left' && leave());
  room.handle('Page.ask', () => leave() ?? 1);
  room.call('Game.earn');
  room.emit('Waved', { hand: 'left' });
  if (where === 'handler') room.call('Game.ask');
  await expect.poll(() => watcher.invoke('Game.why_left', room.id)).toBe('left');
  leave();
  expect(ends.mock.calls).toMatchObject([[{ code: 'left' }, false]]);
  expect(room.status).toBe('offline');
  expect(log).not.toHaveBeenCalled();
});

test('without generated types, a misspelled name gets a warning, and a wrong option an error', async () => {
  const [room, warn] = [await join(), vi.spyOn(console, 'warn').mockImplementation(() => {})];
  room.onAdd('Purse', () => {});
  room.on('Waved', () => {});
  for (const _ of [1, 2]) room.world.get(room.entity, 'Pruse');
  room.predict(['Ster'], () => {});
  room.on('Wavd', () => {});
  room.call('Game.ern');
  expect(warn.mock.calls.map(([text]) => text.split(' ')[0])).toEqual(['Pruse', 'Ster', 'Wavd', 'Game.ern']);
  await expect(enter(url, undefined, { privat: true } as never)).rejects.toThrow('not privat');
});
