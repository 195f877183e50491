// The clients of either server. For each line of input, it prints the bytes and the frames that they have read.
import { once } from 'node:events';
import { decode, encode } from '@msgpack/msgpack';
import WebSocket from 'ws';
import { CASE, everyTick } from './common.js';

const [kind, url] = process.argv.slice(2);

async function ask(address, request) {
  const socket = new WebSocket(address);
  await once(socket, 'open');
  socket.send(encode(request));
  const [frame] = await once(socket, 'message');
  return [socket, decode(frame)];
}

async function architect() {
  let address = url;
  if (CASE.rooms) {
    const [, seat] = await ask(`${url}/lobby`, { op: 'join_or_create', room: 'game' });
    if (seat.error) throw new Error(seat.message);
    address = `${seat.url}/rooms/${seat.address}?ticket=${seat.ticket}`;
  }
  const [socket, messages] = await ask(address, [['hello', 1, null, null, null, 2]]);
  if (messages[0][0] !== 'welcome') throw new Error(messages[0].join(' '));
  const schema = messages.find(([op]) => op === 'schema')?.[1];
  const method = schema?.methods.findIndex(({ name }) => name === 'Game.steer') ?? 'Game.steer';
  return [socket, (speed) => socket.send(encode([['call', null, method, speed, {}]]))];
}

async function colyseus() {
  globalThis.WebSocket = WebSocket; // Node's own doesn't count its bytes
  const { Client } = await import('@colyseus/sdk');
  const room = await new Client(url).joinOrCreate('game');
  await new Promise((resolve) => room.onStateChange.once(resolve));
  if (room.state.movers.size !== CASE.entities) throw new Error('The first state was not whole.');
  const socket = room.connection.transport.ws;
  socket.onmessage = null; // neither side's clients decode, which would take the cores from the servers
  return [socket, (speed) => room.send('steer', speed)];
}

const sockets = [];
let frames = 0;
for (let i = 0; i < CASE.clients * (CASE.rooms || 1); i++) {
  const [socket, steer] = await { architect, colyseus }[kind]();
  socket.on('message', () => frames++).on('close', () => process.exit(1));
  sockets.push(socket._socket);
  if (CASE.rooms) everyTick(() => steer([1 + Math.random(), 1 + Math.random()]));
}
process.stdin.on('data', () => {
  console.log(JSON.stringify([sockets.reduce((sum, socket) => sum + socket.bytesRead, 0), frames]));
});
console.log('ready');
