/** A server that the test plays, message by message, under fake timers. */

import { decode, encode } from '@msgpack/msgpack';
import { afterEach, beforeEach, vi } from 'vitest';
import { Client, type ClientOptions } from '../src/node.ts';
import { platform } from '../src/platform.ts';

export class FakeSocket {
  readyState = 1;
  /** What the client has sent: its messages, or a lobby request. */
  readonly sent: unknown[][] = [];
  readonly url: string;
  onopen?: () => void;
  onclose?: () => void;
  onmessage?: (event: { data: unknown }) => void;

  constructor(url: string) {
    this.url = url;
    queueMicrotask(() => this.onopen?.());
  }

  send(frame: Uint8Array) {
    this.sent.push(...([decode(frame)].flat() as unknown[][]));
  }

  close() {
    this.readyState = 3;
    this.onclose?.();
  }

  sentOf(op: string) {
    return this.sent.filter((message) => message[0] === op).map((message) => message.slice(1));
  }

  async deliver(frame: unknown) {
    const data =
      typeof frame === 'string' ? frame : Uint8Array.from(frame instanceof Uint8Array ? frame : encode(frame)).buffer;
    this.onmessage?.({ data });
    await wait(0);
  }

  say(...messages: unknown[]) {
    return this.deliver(messages);
  }
}

let sockets: FakeSocket[] = [];
export const latest = () => sockets.at(-1) as FakeSocket;
export const wait = (milliseconds: number) => vi.advanceTimersByTimeAsync(milliseconds);

beforeEach(() => {
  sockets = [];
  vi.useFakeTimers();
  vi.spyOn(platform, 'openSocket').mockImplementation((url) => {
    sockets.push(new FakeSocket(url));
    return latest() as unknown as WebSocket;
  });
});
afterEach(() => void vi.useRealTimers());

const float = (name: string, more = {}) => ({ name, type: { kind: 'float' }, required: false, ...more });
const component = (name: string, replicate: string, fields: object[]) => ({ name, replicate, bases: [], fields });

export const [SPOT, FACING, STEER] = [0, 1, 2];
export const [ADD, SET, EDIT] = [0, 1, 2];
export const FACTS = { tick_rate: 20, max_message_bytes: 256, reconnect_seconds: 30, protocol: 2 };
export const WELCOME = ['welcome', 1, 'token', false, FACTS];
export const RESET = { reset: true, epoch: 'first' };
export const SCHEMA = {
  components: [
    component('Spot', 'all', [float('x')]),
    component('Facing', 'all', [float('heading', { angle: true }), float('aim')]),
    component('Steer', 'input', [float('x')]),
  ],
  methods: [],
  events: [{ name: 'Boom', side: 'client', fields: [float('size')] }],
  classes: {},
};

export const client = (options?: ClientOptions) => new Client('ws://127.0.0.1:1', options);

/** Joins a server of 20 ticks a second, whose first state is at tick 0 and has these blocks. */
export async function joined(blocks: unknown[] = [], extras = {}, options?: ClientOptions) {
  const joining = client(options).join();
  await latest().say(WELCOME, ['schema', SCHEMA], ['state', 0, blocks, { ...RESET, ...extras }]);
  return { room: await joining, server: latest() };
}
