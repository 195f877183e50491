/** Passes each of the server's messages to the part of the client that handles it. `Room` is its public face. */

import { Calls } from './calls.ts';
import { Clock } from './clock.ts';
import { differences } from './compatibility.ts';
import { Connection, now, type Receiver } from './connection.ts';
import { RemoteError } from './errors.ts';
import type { Data, Entity, Fields } from './game.ts';
import { Interpolation } from './interpolation.ts';
import { ensure, Listeners } from './listeners.ts';
import type { Message } from './messages.ts';
import { Prediction } from './prediction.ts';
import { readAny, readFields } from './read.ts';
import { type Patches, Replica } from './replica.ts';
import { find, nameOf, type Schema } from './schema.ts';
import type { Visit } from './visit.ts';
import { World } from './world.ts';
import { writeFields } from './write.ts';

export class Session implements Receiver {
  readonly world = new World((name) => this.checkName('components', name));
  readonly connection: Connection;
  readonly calls: Calls;
  readonly clock: Clock;
  readonly prediction: Prediction;
  readonly interpolation: Interpolation;
  readonly connected = new Listeners<[resumed: boolean]>();
  readonly disconnected = new Listeners<[error: RemoteError, retrying: boolean]>();
  readonly updated = new Listeners<[]>();
  readonly ticking = new Listeners<[dt: number]>();
  entity: Entity | null = null;
  readonly #replica: Replica;
  readonly #builtOn?: Schema;
  readonly #events = new Map<string, Listeners<[Fields]>>();
  readonly #held: (() => void)[] = [];
  #wantsViews = false;
  #inputError = '';

  constructor(visit: Visit, builtOn: Schema | undefined, patches: Patches) {
    this.connection = new Connection(visit, this);
    this.calls = new Calls(this.connection);
    this.clock = new Clock(this.connection);
    this.prediction = new Prediction(this.connection, this.world);
    this.interpolation = new Interpolation(this.world, this.clock, this.prediction);
    this.#replica = new Replica(this.world, patches);
    this.#builtOn = builtOn;
    this.clock.ticked.add(() => {
      this.ticking.emit(1 / this.clock.rate);
      try {
        this.prediction.tick(this.#wantsViews ? [this.interpolation.view] : []);
      } catch (error) {
        if (String(error) !== this.#inputError) console.error(error); // once, and not in every tick
        this.#inputError = String(error);
      }
      this.interpolation.onTick();
    });
  }

  /** Without generated types, nothing else would show a misspelling. It only warns, as the next room may have the name. */
  checkName(list: 'components' | 'events' | 'methods', name: string): void {
    const names = this.connection.schema[list].map(nameOf);
    if (!this.#builtOn && !names.includes(name)) console.warn(`${name} is not among this room's ${list}:`, names);
  }

  listenersOf(event: string): Listeners<[Fields]> {
    this.checkName('events', event);
    return ensure(this.#events, event, () => new Listeners());
  }

  /** Whether a call or an event should go out now. If so, it first tells the server what the player sees. */
  prepareToSend(): boolean {
    if (this.connection.status !== 'connected' || this.prediction.repeating) return false;
    const input = this.prediction.lastInput;
    if (this.#wantsViews || input !== null) this.connection.send(['view', this.interpolation.view, input]);
    return true;
  }

  emit(name: string, fields: Fields): void {
    const { events, classes } = this.connection.schema;
    const event = find(events, name);
    if (!event || event.side === 'client') throw new TypeError(`The server takes no event ${name} from clients.`);
    this.connection.send(['event', events.indexOf(event), writeFields(event.fields, fields, name, classes)], name);
  }

  async onFrame(messages: Message[]): Promise<void> {
    const { connection } = this;
    const { socket } = connection;
    const hasState = messages.some(([op]) => op === 'state');
    if (hasState && connection.status !== 'connected') this.entity = null; // unless this frame names it again
    // An ack follows its state, but the state can't be judged without it.
    const ack = messages.findLast(([op]) => op === 'ack');
    if (ack) this.prediction.onAck(ack[1], ack[2] === true);
    if (ack && !hasState) this.prediction.reconcile(() => {});
    for (const message of messages) {
      if (connection.socket !== socket) return; // a listener has left the room
      const wasConnected = connection.status === 'connected';
      this.#handle(message, hasState);
      if (!wasConnected && connection.status === 'connected') {
        this.clock.start();
        this.connected.emit(connection.resumed);
        await new Promise((resume) => setTimeout(resume)); // the code after `await join()` adds its listeners now
      }
    }
  }

  onEnd(error: RemoteError, retrying: boolean): void {
    this.#wantsViews = false;
    this.clock.stop();
    this.prediction.restart();
    this.calls.failAll(error);
    this.disconnected.emit(error, retrying);
  }

  #handle(message: Message, hasState: boolean): void {
    const [op, first, second] = message;
    if (op === 'state') this.#onState(message);
    else if (op === 'schema') this.#onSchema(readAny(first));
    else if (op === 'entity') this.entity = first;
    else if (op === 'event') this.#onEvent(message, hasState);
    else if (op === 'call') this.calls.onCall(message);
    else if (op === 'result' || op === 'error') this.calls.onReply(message);
    else if (op === 'pong') this.clock.onPong(first, second);
    else if (op === 'ping') {
      this.#wantsViews ||= second === true;
      this.connection.send(['pong', first, now()]);
    }
  }

  #onSchema(schema: Schema): void {
    const lists = [schema.components, schema.methods, schema.events];
    if (!lists.every(Array.isArray)) throw new TypeError('Its schema lacks a list.');
    const kind = this.connection.visit.seat.address?.split('.')[0];
    const found = this.#builtOn ? differences(this.#builtOn, schema, kind) : [];
    if (found.length) {
      const advice = 'Run architect schema again, and rebuild the client.';
      throw new RemoteError(['This client was built on another schema.', ...found, advice].join('\n  '), 'schema');
    }
    this.connection.schema = schema;
  }

  #onState([, tick, blocks, extras]: Message): void {
    const isReset = extras.has('reset');
    this.connection.status = 'connected'; // before any of the game's code, which may make calls or leave
    this.clock.onState(tick, extras.get('interval'), isReset);
    this.prediction.reconcile(() => this.#replica.apply(this.connection.schema, blocks, extras));
    this.interpolation.onState(isReset);
    this.#replica.notify();
    this.updated.emit();
  }

  #onEvent([, target, data, origins]: Message, hasState: boolean): void {
    const { events, classes } = this.connection.schema;
    const event = typeof target === 'string' ? (find(events, origins?.[0]) ?? find(events, target)) : events[target];
    if (!event) return;
    const [name, fields]: [string, Data] = [nameOf(event), readFields(event.fields, data, classes)];
    const emit = () => this.#events.get(name)?.emit(fields);
    if (this.interpolation.heldEvents.has(name)) {
      this.#held.push(emit); // a later timer may fire first, so each takes the oldest
      setTimeout(() => this.#held.shift()?.(), 1000 * this.interpolation.secondsUntilDrawn(hasState));
    } else emit();
  }
}
