import { describe, expect, onTestFinished, test } from 'vitest';
import { enter, next, proxy, reconnection, serve } from './real.ts';

const { url } = await serve('walk', '--latency', '150', '--jitter', '20');

async function walker(at = url) {
  const room = await enter(at);
  const keys = { x: 0 };
  room.interpolation.follow('Position');
  room.onTick(() => Object.assign(room.world.get(room.entity, 'Steer') ?? {}, keys));
  room.predict(['Steer', 'Position'], (_entity, steer, at, dt) => {
    at.x += 300 * steer.x * dt;
    at.rough += 7 * steer.x * dt;
  });
  const x = () => room.world.get(room.entity, 'Position').x;
  /** Holds a key for exactly this many ticks. */
  const walk = (direction: number, ticks: number) =>
    new Promise<void>((resolve) => {
      keys.x = direction;
      const stop = room.onTick(() => {
        if (--ticks) return;
        keys.x = 0;
        stop();
        resolve();
      });
    });
  const agrees = () => expect.poll(async () => (await room.invoke('Game.push', 0)) - x()).toBeCloseTo(0);
  await room.invoke('Game.push', 0);
  return { room, x, walk, agrees };
}

// A machine that stalls makes the server drop inputs, and the client is then right to be corrected.
describe('at 150 ms, with jitter', { retry: 3 }, () => {
  test('a move shows at once, and a walk needs no correction, even with a precision', async () => {
    const { room, x, walk, agrees } = await walker();
    await walk(1, 1);
    expect(x()).toBe(10);
    await walk(1, 19);
    await walk(-1, 9);
    await agrees();
    expect([x(), room.prediction.lastCorrection]).toEqual([110, '']);
    expect(room.world.get(room.entity, 'Position').rough).toBeCloseTo((11 * 7) / 30);
    expect(room.roundTrip).toBeGreaterThan(0.12);
  });

  test("a push is one correction, which repeats the steps but not their calls, and ends at the server's place", async () => {
    const { room, x, walk, agrees } = await walker();
    let repeats = 0;
    room.predict(['Steer'], () => room.prediction.repeating && ++repeats && room.call('Game.push', 1));
    room.call('Game.push', 1000);
    await walk(1, 15);
    await agrees();
    expect([x(), room.prediction.corrections]).toEqual([1150, 1]);
    expect(room.prediction.lastCorrection).toMatch(/^Position.x was \d+ on the client, and 1\d+ on the server$/);
    expect(repeats).toBeGreaterThan(2);
    await expect.poll(() => room.interpolation.of(room.entity, 'Position').x).toBe(1150);
  });

  test('nothing moves in a pause', async () => {
    const { room, x, walk, agrees } = await walker();
    onTestFinished(() => room.call('Game.pause', false));
    await Promise.all([room.invoke('Game.pause', true), walk(1, 10)]);
    await agrees();
    const pausedAt = x();
    await walk(1, 3);
    expect(x()).toBe(pausedAt);
    await room.invoke('Game.pause', false);
    await walk(1, 5);
    await agrees();
    expect(x()).toBeGreaterThan(pausedAt);
  });

  test.each(['a drop', 'a respawn'])('prediction goes on after %s', async (what) => {
    const network = await proxy(url);
    const { room, x, walk, agrees } = await walker(network.url);
    await walk(1, 8);
    if (what === 'a drop') await Promise.all([network.cut(), reconnection(room)]);
    else await room.invoke('Game.respawn');
    const [from, { corrections }] = [x(), room.prediction];
    await walk(1, 10);
    expect(x()).toBe(from + 100);
    await agrees();
    expect([x(), room.prediction.corrections]).toEqual([from + 100, corrections]);
  });

  test('a shot at what is drawn hits, and would miss without compensation', async () => {
    const { room, walk } = await walker();
    await walk(0, 10);
    for (let shots = 0; shots < 3; shots++) {
      await next((then) => room.onState(then));
      const seen = room.interpolation.of(room.world.query('Runner')[0]?.[0], 'Position');
      const [miss, uncompensated] = await room.invoke('Game.shoot', seen.x);
      expect(miss).toBeCloseTo(0);
      expect(uncompensated).toBeGreaterThan(40);
    }
  });
});
