import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { platform } from '../src/platform.ts';
import { enter, reconnection, serve, start, temporaryFolder } from './real.ts';

const canRun = !spawnSync('redis-server', ['--version']).error || process.env.CI === 'true';

test.runIf(canRun)('when its worker dies, a client finds its room on another', async () => {
  const socket = join(temporaryFolder(), 'redis');
  await start(['redis-server', '--port', '0', '--unixsocket', socket, '--save', ''], /ready to accept/i);
  const worker = () => serve('matches', '--redis', `unix://${socket}`);
  const workers = await Promise.all([worker(), worker()]);
  const sockets = vi.spyOn(platform, 'openSocket');
  const room = await enter(workers[0].url, 'town');
  const { id } = room;
  await room.invoke('Match.earn', 5);
  const back = reconnection(room);
  await workers.find(({ url }) => sockets.mock.lastCall?.[0].startsWith(`${url}/`))?.kill();
  expect(await back).toBe(false);
  expect([room.id, room.address, room.world.get(room.entity, 'Purse')]).toEqual([id, 'town.1', { coins: 15 }]);
});
