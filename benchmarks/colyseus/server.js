// The benchmark's game for Colyseus. game/movers.py is the same game for Architect.
import { Room, Server } from '@colyseus/core';
import { Encoder, schema, t } from '@colyseus/schema';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { CASE, everyTick } from './common.js';

const SIDE = 1000;
const number = { float64: t.float64, float32: t.float32, '16 bits': t.uint16 }[CASE.numbers];
const toWire = CASE.numbers === '16 bits' ? (value) => Math.round(value * 50) : (value) => value;
const Mover = schema({ x: number(), y: number(), hp: t.uint8(), name: t.string() }, 'Mover');
const State = schema({ movers: t.map(Mover) }, 'State');
Encoder.BUFFER_SIZE = Math.max(Encoder.BUFFER_SIZE, 100 * CASE.entities);

class Game extends Room {
  onCreate() {
    this.maxClients = CASE.clients;
    this.state = new State();
    const groups = Array.from({ length: CASE.groups }, () => []);
    let [seed, turn, dx, dy] = [1, 0, 1.37, 0.73];
    for (let i = 0; i < CASE.entities; i++) {
      seed = (seed * 16807) % 2147483647;
      const [x, y] = [(seed / 7) % SIDE, (seed / 13) % SIDE];
      const mover = new Mover({ x: toWire(x), y: toWire(y), hp: 100, name: `mover ${i}` });
      this.state.movers.set(String(i), mover);
      groups[seed % groups.length].push({ x, y, mover });
    }
    this.onMessage('steer', (client, speed) => ([dx, dy] = speed));
    // Colyseus's own timers drift under load, and it would send fewer than 20 patches a second.
    this.patchRate = 2 ** 30; // with null, it would run a timer at 60 Hz instead
    everyTick(() => {
      for (const each of groups[turn++ % groups.length]) {
        each.mover.x = toWire((each.x = (each.x + dx) % SIDE));
        each.mover.y = toWire((each.y = (each.y + dy) % SIDE));
      }
      this.broadcastPatch();
    });
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false });
server.define('game', Game);
await server.listen(0, '127.0.0.1');
console.log(`ws://127.0.0.1:${transport.server.address().port}`);
