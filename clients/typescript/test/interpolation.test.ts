/** A tick is 50 ms, and the screen is 100 ms behind the states. */

import { expect, test } from 'vitest';
import type { Room } from '../src/node.ts';
import { ADD, FACING, joined, latest, RESET, SET, SPOT, STEER, wait } from './scripted.ts';

const add = (entity: number, x: number) => [ADD, SPOT, [entity], 0, [x]];
const set = (entity: number, x: number) => [SET, SPOT, [entity], 0, [x]];
const onScreen = (room: Room) => room.interpolation.query('Spot').map(([id, { x }]) => `${id} at ${+x.toFixed(6)}`);

/** Sends each state on time, and returns what `look` gives at each of the times, in ms. */
async function film<T>(states: Record<number, [unknown[], object?]>, times: number[], look: () => T): Promise<T[]> {
  const seen = [];
  for (let time = 5; time <= Math.max(...times); time += 5) {
    await wait(5);
    const state = states[time / 50];
    if (state) await latest().say(['state', time / 50, state[0], state[1] ?? {}]);
    if (times.includes(time)) seen.push(look());
  }
  return seen;
}

async function following(options = {}, extras = {}) {
  const { room } = await joined([add(1, 0)], extras);
  room.interpolation.follow('Spot', options);
  return { room, look: () => onScreen(room).join() };
}

test('an entity is drawn between its states, and stands still where there are none', async () => {
  const { room, look } = await following();
  const states = { 1: [[set(1, 10)]], 2: [[set(1, 30)]], 6: [[set(1, 40)]] } as never;
  const xs = [0, 5, 20, 30, 30, 35, 40].map((x) => `1 at ${x}`);
  expect(await film(states, [100, 125, 175, 250, 350, 375, 500], look)).toEqual(xs);
  expect(() => room.interpolation.of(1, 'Facing')).toThrow("follow('Facing') first");
});

test('an entity is on the screen from the tick of its spawn to that of its despawn, and keeps its speed', async () => {
  const { look } = await following();
  const states = { 1: [[add(2, 100)], { gone: [1] }], 2: [[set(2, 110)]], 3: [[], { gone: [2] }] } as never;
  expect(await film(states, [145, 175, 225, 255], look)).toEqual(['1 at 0', '2 at 105', '2 at 115', '']);
});

test('a jump waits for its tick, and neither it, a nil nor a new epoch is blended', async () => {
  const { room } = await following({ jump: 50 });
  const states = {
    1: [[set(1, 500)]],
    4: [[set(1, null as never)]],
    5: [[set(1, 9)]],
    6: [[add(1, 7)], { ...RESET, epoch: 'next' }],
  } as never;
  const look = () => room.interpolation.query('Spot').map(([, { x }]) => x);
  expect(await film(states, [125, 175, 225, 275, 325], look)).toEqual([[0], [500], [null], [9], [7]]);
});

test('angles turn the shorter way', async () => {
  const { room } = await joined([[ADD, FACING, [1], 0, [3], 1, [3]]]);
  room.interpolation.follow('Facing', { angles: ['aim'] });
  const states = { 1: [[[SET, FACING, [1], 0, [-3], 1, [-3]]]] } as never;
  const half = expect.closeTo(Math.PI);
  expect(await film(states, [125], () => room.interpolation.of(1, 'Facing'))).toEqual([{ heading: half, aim: half }]);
});

test('a low send rate draws two states back', async () => {
  const { look } = await following({}, { interval: 4 });
  const states = { 4: [[set(1, 40)]], 8: [[set(1, 80)]] } as never;
  expect(await film(states, [400, 500, 700], look)).toEqual(['1 at 0', '1 at 20', '1 at 60']);
});

test('held events wait for their tick, and keep their order', async () => {
  const [{ room, server }, sizes] = [await joined(), [] as number[]];
  room.interpolation.followEvents('Boom');
  room.on('Boom', ({ size }) => sizes.push(size));
  await wait(50);
  await server.say(['state', 1, [], {}], ['event', 0, [1]]);
  room.interpolation.delay = 0.095;
  await server.say(['event', 0, [2]]);
  await wait(90);
  expect(sizes).toEqual([]);
  await wait(15);
  expect(sizes).toEqual([1, 2]);
});

async function predicting() {
  const { room, server } = await joined([add(1, 0), add(2, 0), [ADD, STEER, [1], 0, [0]]]);
  room.interpolation.follow('Spot');
  room.predict(['Steer', 'Spot'], (_entity, steer, spot) => (spot.x += steer.x));
  return { room, server, drawn: () => room.interpolation.of(1, 'Spot').x };
}

test('a predicted entity is drawn between its last two ticks, and an unchanged input is not sent again', async () => {
  const { room, server, drawn } = await predicting();
  room.world.get(1, 'Steer').x = 10;
  await wait(129);
  expect([drawn(), room.world.get(1, 'Spot').x]).toEqual([expect.closeTo(15), 20]);
  expect(server.sentOf('input')).toEqual([
    [1, [[1, 'Steer', { x: 10 }]]],
    [2, []],
  ]);
});

test('a correction changes the world at once, and the screen smoothly', async () => {
  const { room, server, drawn } = await predicting();
  await wait(210);
  await server.say(['state', 4, [set(1, 90)], {}], ['ack', 1]);
  expect([room.world.get(1, 'Spot').x, drawn(), room.prediction.corrections]).toEqual([90, 0, 1]);
  expect(await film({}, [50, 100, 150, 200], drawn)).toEqual([30, 60, 90, 90].map((x) => expect.closeTo(x)));
});

test('a step may leave the room while it is repeated', async () => {
  const [{ room, server }, retries] = [await predicting(), [] as boolean[]];
  room.onDisconnect((_error, retrying) => retries.push(retrying));
  room.predict(['Spot'], (_entity, spot) => spot.x > 50 && room.leave());
  await wait(210);
  await server.say(['state', 4, [set(1, 90)], {}], ['ack', 1]);
  expect([room.status, retries]).toEqual(['offline', [false]]);
});

test('an included entity is predicted too, and no client runs over two seconds ahead', async () => {
  const { room } = await predicting();
  room.prediction.include('Spot');
  room.predict(['Spot'], (_entity, spot) => spot.x++);
  await wait(3000);
  expect(room.world.get(2, 'Spot').x).toBe(40);
});
