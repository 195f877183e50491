/** A player's connection to a room, which outlives its sockets. */

import type { PlayerId } from './account.ts';
import { asRemoteError, type ErrorCode, RemoteError } from './errors.ts';
import { type Message, messagesIn } from './messages.ts';
import { encode } from './msgpack.ts';
import { readAny } from './read.ts';
import { EMPTY_SCHEMA } from './schema.ts';
import type { Socket } from './socket.ts';
import { errorInBye, type Visit } from './visit.ts';

const [FIRST_WAIT, LONGEST_WAIT, MOVE_SECONDS] = [0.1, 5, 10];
/** Far beyond any game's. A client that tried to keep up with more would hang. */
const HIGHEST_TICK_RATE = 100_000;
const WORTH_RETRYING: ErrorCode[] = ['lost', 'timeout', 'shutdown', 'slow', 'expired', 'full', 'moved', 'unavailable'];

export type Status = 'connecting' | 'connected' | 'reconnecting' | 'offline';

export interface Receiver {
  /** Handles one frame, up to any `bye`. */
  onFrame(messages: Message[]): Promise<void> | undefined;
  onEnd(error: RemoteError, retrying: boolean): void;
}

export const now = (): number => performance.now() / 1000;

export class Connection {
  readonly visit: Visit;
  /** The receiver sets it to 'connected', once it has the first state. */
  status: Status = 'connecting';
  id: PlayerId = '';
  /** Whether the server had kept this session. */
  resumed = false;
  facts = { tick_rate: 20, max_message_bytes: Infinity, reconnect_seconds: 0 };
  schema = EMPTY_SCHEMA;
  socket?: Socket;
  readonly #receiver: Receiver;
  #waiting?: ReturnType<typeof setTimeout>;
  #wait = FIRST_WAIT;
  #giveUpAt = 0;

  constructor(visit: Visit, receiver: Receiver) {
    this.visit = visit;
    this.#receiver = receiver;
  }

  /** Throws for a message that would make the server end the connection. Without a socket, the message is dropped. */
  send(message: Message, what = 'The message'): void {
    const frame = encode([message], what);
    const limit = this.facts.max_message_bytes;
    if (frame.length > limit) {
      throw new RangeError(`${what} has ${frame.length} bytes, and the server's MAX_MESSAGE_BYTES is ${limit}.`);
    }
    this.socket?.send(frame);
  }

  leave(): void {
    this.#end(new RemoteError('This client has left.', 'left'));
  }

  /** Logs in, and reads until the socket ends. */
  async open(): Promise<void> {
    try {
      const hadToken = this.visit.seat.token;
      const [socket, [, id, , resumed, facts], ...rest] = await this.visit.enter();
      if (this.status === 'offline') return; // the player left meanwhile
      this.socket = socket;
      [this.id, this.resumed, this.facts] = [readAny(id), resumed && Boolean(hadToken), readAny(facts)];
      const rate = this.facts.tick_rate;
      if (!(rate > 0 && rate <= HIGHEST_TICK_RATE)) throw new RangeError(`Its tick rate is ${rate}.`);
      this.visit.save();
      for (let messages = rest; this.socket; messages = await socket.receive()) {
        const bye = messagesIn(messages).find(([op]) => op === 'bye');
        await this.#receiver.onFrame(bye ? messages.slice(0, messages.indexOf(bye)) : messages);
        if (bye) throw errorInBye(bye);
        if (this.status !== 'connected') socket.expectFrame();
      }
    } catch (error) {
      this.#end(asRemoteError(error));
    }
  }

  #end(error: RemoteError): void {
    const was = this.status;
    if (was === 'offline') return;
    if (was === 'connected') [this.#giveUpAt, this.#wait] = [now() + this.facts.reconnect_seconds, FIRST_WAIT];
    // Follow a move even if the server keeps no seats after a drop.
    if (error.code === 'moved') this.#giveUpAt = Math.max(this.#giveUpAt, now() + MOVE_SECONDS);
    const retrying = WORTH_RETRYING.includes(error.code) && now() < this.#giveUpAt;
    this.visit.hear(error);
    if (error.code === 'moved') error.message = 'Moving to another room.'; // a page may show it, and it held a ticket
    if (!retrying && error.code !== 'lost') this.visit.leave(error);
    this.socket?.close();
    this.socket = undefined;
    this.status = !retrying ? 'offline' : was === 'connecting' ? was : 'reconnecting';
    clearTimeout(this.#waiting);
    if (retrying) {
      this.#waiting = setTimeout(() => this.open(), 500 * this.#wait * (1 + Math.random()));
      this.#wait = Math.min(2 * this.#wait, LONGEST_WAIT);
    }
    if (was === 'connected' || !retrying) this.#receiver.onEnd(error, retrying);
  }
}
