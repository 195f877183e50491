/** Real servers, and what the tests need around them. */

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, onTestFinished } from 'vitest';
import { Client, type ClientOptions, type JoinOptions, type KeyValueStorage, type Room } from '../src/node.ts';

export const run = promisify(execFile);
export const path = (...names: string[]) => join(import.meta.dirname, ...names);
export const architect = (command: string, game: string) => ['-m', 'architect', command, path('games', game)];

const cleanUps: (() => unknown)[] = [];
afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'architect-'));
  cleanUps.push(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Starts a program, and waits until it prints `ready`. It ends with the test file. */
export async function start(command: string[], ready: RegExp) {
  const child = spawn('python', [path('tether.py'), ...command]);
  const closed = once(child, 'close');
  const stop = (input = '') => child.stdin.writable && child.stdin.end(input) && closed;
  cleanUps.push(stop);
  let output = '';
  const found = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (data) => {
        output += data;
        const match = ready.exec(output);
        if (match) resolve(match[0]);
      });
    }
    closed.then(() => reject(new Error(`${command.join(' ')} has stopped:\n${output}`)));
  });
  return { found, stop: () => stop(), kill: () => stop('kill'), output: () => output };
}

export async function serve(game: string, ...options: string[]) {
  const command = ['python', ...architect('serve', game), '--port', '0', ...options];
  const { found: url, ...server } = await start(command, /(?<=Listening on )\S+(?=\s)/);
  return { url, ...server };
}

export const serveRooms = (game: string, ...options: string[]) =>
  serve(game, '--save', join(temporaryFolder(), 'rooms.db'), ...options);

/** Joins, and leaves when the test ends. */
export async function enter(at: string | Client, kind?: string, options: JoinOptions & ClientOptions = {}) {
  const { schema, storage, patches, timeout, ...wishes } = options;
  const room = await (at instanceof Client ? at : new Client(at, options)).join(kind, wishes);
  onTestFinished(() => room.leave());
  return room;
}

/** Resolves to the arguments of the next call of a listener. */
export const next = <A extends unknown[]>(listen: (listener: (...args: A) => void) => unknown) =>
  new Promise<A>((resolve) => listen((...args) => resolve(args)));

export const reconnection = async (room: Room) => (await next<[boolean]>((then) => room.onConnect(then)))[0];

export function memoryStorage(): KeyValueStorage & { items: Map<string, string> } {
  const items = new Map<string, string>();
  return {
    items,
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => items.set(key, value),
    removeItem: (key) => items.delete(key),
  };
}

/** A network that can fail. While `down`, it refuses connections. The first `silenced` ones pass nothing on. */
export async function proxy(target: string) {
  const sockets = new Set<Socket>();
  const server = createServer((near) => {
    const number = ++network.connections;
    if (network.down) return near.destroy();
    const far = connect(Number(new URL(network.target).port), '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      sockets.add(from.setNoDelay());
      from.on('data', (data) => number <= network.silenced || to.write(data));
      from.on('close', () => number <= network.silenced || to.end()).on('error', () => {});
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const network = {
    url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}`,
    target,
    connections: 0,
    down: false,
    silenced: 0,
    cut() {
      for (const socket of sockets) socket.destroy();
    },
  };
  cleanUps.push(() => server.close(), network.cut);
  return network;
}
