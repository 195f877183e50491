import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'rolldown';
import { expect, test } from 'vitest';
import { path, proxy, run, serve, serveRooms, temporaryFolder } from './real.ts';

/** A released name is a promise, so these lists only grow. */
const EXPORTS = {
  'index.ts': `Account AnyGame CallTimeout Client ClientOptions ConnectionLost Credentials Entity ErrorCode FollowOptions
    GameTypes Interpolation JoinOptions KeyValueStorage MatchEnded NdArray Patches PlayerId Prediction Refused
    RemoteError Room RoomInfo Row Status Unsubscribe World`,
  'tilemap.ts': 'FLIP_DIAGONAL FLIP_X FLIP_Y Grid ID_MASK MapLayer MapObject Tile TileMap patchGrid',
};

test.each(Object.entries(EXPORTS))('%s exports just the listed names', (file, listed) => {
  // It reads the source, because a type is not there at run time.
  const source = readFileSync(path('../src', file), 'utf8').replace(/\b(type|const|class|interface|function) /g, '');
  const exported = source.match(/(?<=^export )([{[][^}\]]*|\w+)/gm);
  expect(String(exported).match(/\w+/g)?.sort()).toEqual(listed.split(/\s+/));
});

test('the bundle is under 20,000 bytes gzipped', async () => {
  const { default: config } = await import(path('../rolldown.config.js'));
  const [bundle] = (await build({ ...[config].flat()[0], cwd: path('..'), write: false })).output;
  expect(bundle.fileName).toBe('architect.min.js');
  expect(gzipSync(bundle.code).length).toBeLessThan(20_000);
});

test('Node exits by itself after leave(), even with a login, a call on its way and a dead network', async () => {
  const file = join(temporaryFolder(), 'client.mjs');
  await build({ input: path('../src/node.ts'), platform: 'node', output: { file } });
  const [lobby, world] = await Promise.all([serveRooms('accounts'), serve('plain')]);
  const network = await proxy(world.url);
  const script = `import { Client } from '${pathToFileURL(file)}';
    await new Client('${lobby.url}').account.logIn({ guest: true });
    const room = await new Client('${network.url}', { timeout: 1000 }).join();
    console.log('joined');
    await new Promise((resolve) => process.stdin.on('end', resolve).resume());
    room.invokeWithin(1000, 'Game.hang').catch((error) => console.log(error.code));
    room.leave();`;
  const running = run('node', ['--input-type=module', '--eval', script], { timeout: 25_000 });
  running.child.stdout?.once('data', () => {
    network.silenced = network.connections;
    running.child.stdin?.end();
  });
  expect((await running).stdout).toBe('joined\nlost\n');
});
