// Times each client on its own server's frames: from a socket's message to an updated state. It prints JSON.
import { Callbacks, Client as ColyseusClient } from '@colyseus/sdk';
import { Client } from '../../clients/typescript/dist/node.js';
import { platform } from '../../clients/typescript/dist/platform.js';
import { CASE } from './common.js';

const [FRAMES, REPEATS, ROUNDS] = [40, 25, 15];
const [ourUrl, theirUrl] = process.argv.slice(2);
let changes = 0;

async function architect() {
  let socket;
  const open = platform.openSocket;
  platform.openSocket = (url) => (socket = open(url));
  const room = await new Client(ourUrl, { timeout: 600 }).join();
  const listen = () => room.onChange('Position', () => changes++);
  return { socket, listen, onState: (listener) => room.onState(listener) };
}

async function colyseus() {
  const room = await new ColyseusClient(theirUrl).joinOrCreate('game');
  await new Promise((resolve) => room.onStateChange.once(resolve));
  const callbacks = Callbacks.get(room);
  const listen = () => callbacks.onAdd('movers', (mover) => callbacks.onChange(mover, () => changes++));
  return { socket: room.connection.transport.ws, listen, onState: (listener) => room.onStateChange(listener) };
}

/** Takes over the client's socket, and keeps some states. Returns a function that times the client on them. */
async function record({ socket, onState }) {
  const [deliver, frames] = [socket.onmessage, []];
  await new Promise((resolve) => {
    socket.onmessage = ({ data }) => {
      if (data.byteLength > CASE.entities && frames.length < FRAMES && frames.push(data) === FRAMES) resolve();
    };
  });
  let applied;
  onState(() => applied());
  return async () => {
    const start = process.cpuUsage();
    for (let i = 0; i < REPEATS * FRAMES; i++) {
      await new Promise((resolve) => {
        applied = resolve;
        deliver.call(socket, { data: frames[i % FRAMES] });
      });
    }
    const { user, system } = process.cpuUsage(start);
    return (user + system) / (REPEATS * FRAMES);
  };
}

const median = (numbers) => numbers.sort((a, b) => a - b)[numbers.length >> 1];
const clients = [await architect(), await colyseus()];
const timers = await Promise.all(clients.map(record));
const figures = [];
for (const listens of [false, true]) {
  if (listens) for (const client of clients) client.listen();
  const times = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [side, time] of timers.entries()) {
      changes = 0;
      times[side].push(await time());
      if (listens && changes !== REPEATS * FRAMES * CASE.entities) throw new Error(`It saw ${changes} changes.`);
    }
  }
  figures.push(times.map(median));
}
console.log(JSON.stringify(figures));
process.exit();
