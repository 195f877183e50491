import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Data } from '../src/game.ts';
import { architect, enter, path, run, serve, serveRooms, temporaryFolder } from './real.ts';

const print = async (game: string, ...options: string[]) =>
  (await run('python', [...architect('schema', game), ...options])).stdout;
const [{ url }, current] = await Promise.all([serveRooms('matches'), print('matches')]);

/** The schema as it was before the server changed. */
function old(undo: (entries: Data, schema: Data) => unknown) {
  const schema = JSON.parse(current);
  const entries = [...schema.components, ...schema.methods, ...schema.events].map((entry) => [entry.name, entry]);
  undo(Object.fromEntries(entries), schema);
  return { schema };
}

test.each<[string, (entries: Data) => unknown]>([
  ['The server has no Purse.gold. There, Purse has coins.', ({ Purse }) => (Purse.fields[0].name = 'gold')],
  ['Purse.coins is str in this client, and int on the server.', ({ Purse }) => (Purse.fields[0].type.kind = 'str')],
  ['The server has no component Wallet.', ({ Purse }) => (Purse.name = 'Wallet')],
  ['The server has no method Match.close.', (entries) => (entries['Match.lock'].name = 'Match.close')],
  ['The server now requires Match.end.result.', (entries) => entries['Match.end'].parameters.pop()],
  ['Match.earn is (reason, coins) in this client', (entries) => entries['Match.earn'].parameters.reverse()],
  ['The server now requires Waved.hand.', ({ Waved }) => Waved.fields.pop()],
])('an old schema is told: %s', async (message, undo) => {
  const error = { code: 'schema', message: expect.stringContaining(message) };
  await expect(enter(url, 'town', old(undo))).rejects.toMatchObject(error);
});

test.each<[string, string, (entries: Data, schema: Data) => unknown]>([
  ['a new field', 'town', ({ Purse }) => Purse.fields.pop()],
  ['a new optional parameter', 'town', (entries) => entries['Match.earn'].parameters.pop()],
  ['new entries', 'town', (_, schema) => Object.assign(schema, { components: [], methods: [], events: [] })],
  ["a queue, which lacks the game's methods", 'ranked', () => {}],
  ['a new queue', 'ranked', (entries, { rooms }) => delete rooms.ranked && delete entries['Match.end'].kinds],
  [
    'a name that another kind defines in another way',
    'town',
    (entries, { methods }) => methods.push({ ...entries['Match.end'], parameters: [], kinds: ['arena'] }),
  ],
])('it does no harm to have %s', async (_, kind, undo) => {
  expect((await enter(url, kind, old(undo))).status).toBe('connected');
});

test('a schema with every kind of value fits its own server', async () => {
  const [server, schema] = await Promise.all([serve('values'), print('values')]);
  expect((await enter(server.url, '', { schema: JSON.parse(schema) })).status).toBe('connected');
});

test('generated types accept real values and right calls, and fail wrong ones', async () => {
  const folder = temporaryFolder();
  const files = {
    'values.ts': await print('values', '--typescript', '--bigint'),
    'matches.ts': await print('matches', '--typescript'),
    'cases.ts': `import type { Game, Samples } from './values.ts';
      ${readFileSync(path('values.ts'), 'utf8').replace('const cases', 'const cases: Samples')}
      type Sent = { [N in keyof Samples]: Parameters<Game['serverMethods'][\`Values.\${N}\`]>[0] };
      export const sent: Sent = cases;`,
    'page.ts': `import { Client } from ${JSON.stringify(path('../src/index.ts'))};
      import { type Game, schema } from './matches.ts';
      const client = new Client<Game>('ws://127.0.0.1', { schema });
      const room = await client.join('arena', { options: { map: 'ice' } });
      export const coins: number[] = room.world.query('Purse').map(([, purse]) => purse.coins);
      room.onChange('Purse', (_, purse, fields) => fields.includes('coins') && room.call('Match.earn', purse.coins));
      room.on('Waved', ({ hand }) => room.emit('Waved', { hand }));
      room.world.get(1, 'Purse')?.gold; // wrong
      room.onAdd('Wallet', () => {}); // wrong
      room.call('Match.earn', 'much'); // wrong
      room.invoke('Match.earn'); // wrong
      room.emit('Waved', {}); // wrong
      client.join('arena', { options: { map: 'lava' } }); // wrong`,
    'package.json': '{ "type": "module" }',
    'tsconfig.json': JSON.stringify({
      extends: path('../tsconfig.json'),
      compilerOptions: {
        typeRoots: [path('../node_modules/@types')],
        rewriteRelativeImportExtensions: false,
        allowImportingTsExtensions: true,
      },
      include: ['.'],
    }),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const tsc = [path('../node_modules/typescript/bin/tsc'), '--pretty', 'false'];
  const { stdout } = await run('node', tsc, { cwd: folder }).catch((error) => error);
  const wrong = files['page.ts'].split('\n').flatMap((line, i) => (line.endsWith('wrong') ? `page.ts(${i + 1}` : []));
  expect(stdout.match(/^\S[^,\n]*/gm), stdout).toEqual(wrong);
});
