import { expect, onTestFinished, test, vi } from 'vitest';
import { Client, Refused } from '../src/node.ts';
import { enter, memoryStorage, serveRooms } from './real.ts';

const { url } = await serveRooms('accounts');
const password = 'correct horse';

function fakeTheClock() {
  vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
}

test('a guest registers, keeps their id, and logs in again by password or by token', async () => {
  const client = new Client(url);
  await expect(client.join()).rejects.toMatchObject({ code: 'login' });
  await client.account.logIn({ guest: true });
  const { id } = await enter(client);
  expect(client.account).toMatchObject({ player: id, name: null });
  await client.account.change({ name: 'Ada', password, register: true });
  const { account } = new Client(url);
  await expect(account.logIn({ name: 'Ada', password: 'a wrong guess' })).rejects.toBeInstanceOf(Refused);
  await account.logIn({ name: 'ada', password });
  expect(account).toMatchObject({ player: id, name: 'Ada' });
  account.logOut();
  expect(account).toMatchObject({ player: null, name: null, token: null });
  await account.logInWithToken(client.account.token as string);
  expect(account.player).toBe(id);
});

test('a login outlasts a reload, without its password, until it expires', async () => {
  fakeTheClock();
  const storage = memoryStorage();
  await new Client(url, { storage }).account.logIn({ name: 'Bob', password, register: true });
  expect([...storage.items.values()].join()).not.toContain(password);
  expect(await new Client(url, { storage }).listRooms('town', { none: true })).toEqual([]);
  vi.setSystemTime(Date.now() + 1001_000);
  expect(new Client(url, { storage }).account.token).toBeNull();
});

test('a token is renewed halfway to its expiry', async () => {
  fakeTheClock();
  const storage = memoryStorage();
  await new Client(url, { storage }).account.logIn({ name: 'Cy', password, register: true });
  const saves = vi.spyOn(storage, 'setItem');
  vi.advanceTimersByTime(504_000);
  await expect.poll(() => saves).toHaveBeenCalled();
  expect((await enter(url, 'town', { storage })).status).toBe('connected');
});

test('a token that the server no longer takes is forgotten', async () => {
  const client = new Client(url);
  await client.account.logIn({ name: 'Di', password, register: true });
  await new Client(url).account.logIn({ name: 'Di', password, new_password: 'battery staple' });
  await expect(client.join()).rejects.toMatchObject({ code: 'login' });
  expect(client.account.token).toBeNull();
});

test('a logout overtakes a login that is on its way', async () => {
  const { account } = new Client(url);
  await Promise.all([account.logIn({ guest: true }), account.logOut()]);
  expect(account.token).toBeNull();
});
