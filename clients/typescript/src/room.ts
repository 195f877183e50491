/** What a game holds after it has joined. */

import type { PlayerId } from './account.ts';
import type { Status } from './connection.ts';
import { MatchEnded, type RemoteError } from './errors.ts';
import type { AnyGame, Arguments, ComponentName, Data, Entity, GameTypes, Name, Result, Row } from './game.ts';
import type { Interpolation } from './interpolation.ts';
import { guarded, type Unsubscribe } from './listeners.ts';
import type { Prediction } from './prediction.ts';
import type { Session } from './session.ts';
import type { World } from './world.ts';

const CALL_SECONDS = 10;

type Handler<Methods, N> = N extends keyof Methods
  ? (...args: Arguments<Methods[N]>) => Returned<Result<Methods[N]>>
  : (...args: never[]) => unknown;
// biome-ignore lint/suspicious/noConfusingVoidType: it is how a method that returns nothing is generated
type Returned<R> = [R] extends [void] ? unknown : R | Promise<R>;

/**
 * A seat on a server. It reconnects after a drop, and follows the player to another room or worker, so its listeners
 * are added once. Each method that adds a listener returns a function that removes it. Times are in seconds.
 */
export class Room<G extends GameTypes = AnyGame> {
  readonly world: World<G>;
  readonly interpolation: Interpolation<G>;
  readonly prediction: Prediction<G>;
  /** The result that the game gives to `Rooms.end`. It rejects with a `RemoteError` if the visit ends another way. */
  readonly ended: Promise<unknown>;
  readonly #session: Session;

  /** @internal */
  constructor(session: Session) {
    this.#session = session;
    this.world = session.world as Data;
    this.interpolation = session.interpolation as Data;
    this.prediction = session.prediction as Data;
    this.ended = new Promise((resolve, reject) => {
      this.onDisconnect((error, retrying) => {
        if (error instanceof MatchEnded) resolve(error.result);
        else if (!retrying) reject(error);
      });
    });
    this.ended.catch(() => {}); // a game need not wait for it
  }

  get status(): Status {
    return this.#session.connection.status;
  }

  /** The player's id. */
  get id(): PlayerId {
    return this.#session.connection.id;
  }

  /** The player's avatar, if they have one. It may change, as at a respawn. */
  get entity(): Entity | null {
    return this.#session.entity;
  }

  /** The room's address, such as 'arena.7'. A server with one world has none. */
  get address(): string | undefined {
    return this.#session.connection.visit.seat.address;
  }

  /** The code of a private room, for others to join with. */
  get code(): string | undefined {
    return this.#session.connection.visit.seat.code;
  }

  /** The median of the last five pings, and 0 until one has returned. */
  get roundTrip(): number {
    return this.#session.clock.roundTrip;
  }

  /** An estimate of the server's `time.uptime` at this moment. */
  get serverTime(): number {
    return this.#session.clock.serverTime;
  }

  /** Gives up the seat. */
  leave(): void {
    this.#session.connection.leave();
  }

  /** Runs after each reconnection or move, once the world is up to date. `resumed` is true if the seat was kept. */
  onConnect(listener: (resumed: boolean) => unknown): Unsubscribe {
    return this.#session.connected.add(listener);
  }

  /** Runs when the connection ends, and again if the client then gives up. */
  onDisconnect(listener: (error: RemoteError, retrying: boolean) => unknown): Unsubscribe {
    // An earlier listener may have left the room, and then all have heard that already.
    return this.#session.disconnected.add((error, retrying) => {
      return retrying && this.status === 'offline' ? undefined : listener(error, retrying);
    });
  }

  // The world

  /** Runs at once for each entity that has the component, and then for each that gains it. */
  onAdd<N extends ComponentName<G>>(
    name: N,
    listener: (entity: Entity, component: G['components'][N]) => unknown,
  ): Unsubscribe {
    const store = this.#session.world.store(name);
    const present = [...store.slots.values()];
    for (const { entity, value } of present) guarded(listener, entity, value as Data);
    const known = new WeakSet(present); // within another listener, some are still to be announced
    return store.added.add((slot) => known.has(slot) || listener(slot.entity, slot.value as Data));
  }

  /** Runs once for each state in which the server changes the component, with the names of the changed fields. */
  onChange<N extends ComponentName<G>>(
    name: N,
    listener: (entity: Entity, component: G['components'][N], fields: Name<G['components'][N]>[]) => unknown,
  ): Unsubscribe {
    const store = this.#session.world.store(name);
    return store.changed.add(({ entity, value }, fields) => listener(entity, value as Data, fields as Data));
  }

  /** Runs when an entity loses the component, is despawned or goes out of sight. It gets the last values. */
  onRemove<N extends ComponentName<G>>(
    name: N,
    listener: (entity: Entity, component: G['components'][N]) => unknown,
  ): Unsubscribe {
    return this.#session.world.store(name).removed.add(({ entity, value }) => listener(entity, value as Data));
  }

  /** Runs after each state, and after its other listeners. */
  onState(listener: () => unknown): Unsubscribe {
    return this.#session.updated.add(listener);
  }

  // Inputs

  /** Runs at the server's tick rate while connected, just before the input components are sent. Set them here. */
  onTick(listener: (dt: number) => unknown): Unsubscribe {
    return this.#session.ticking.add(listener);
  }

  /**
   * Runs `step` on each input, for each of the player's entities that has these components. It must change them as
   * the server's `@Predicted` pass does. After a correction, it runs again for the inputs that are on their way.
   */
  predict<Names extends [ComponentName<G>, ...ComponentName<G>[]]>(
    names: Names,
    step: (...args: [...Row<G, Names>, dt: number]) => unknown,
  ): Unsubscribe {
    return this.#session.prediction.add(names, step as Data);
  }

  // Calls and events

  /** Calls a server's `@Remote` method, and expects no reply. Without a connection, it is dropped. */
  call<N extends Name<G['serverMethods']>>(name: N, ...args: Arguments<G['serverMethods'][N]>): void {
    if (this.#session.prepareToSend() && !this.#session.calls.call(name, args))
      this.#session.checkName('methods', name);
  }

  /** Calls a server's `@Remote` method. It rejects with a `RemoteError`, or with a `TypeError` for a wrong argument. */
  invoke<N extends Name<G['serverMethods']>>(
    name: N,
    ...args: Arguments<G['serverMethods'][N]>
  ): Promise<Result<G['serverMethods'][N]>> {
    return this.invokeWithin(CALL_SECONDS, name, ...args);
  }

  /** Like `invoke`, with a timeout of its own. */
  invokeWithin<N extends Name<G['serverMethods']>>(
    timeout: number,
    name: N,
    ...args: Arguments<G['serverMethods'][N]>
  ): Promise<Result<G['serverMethods'][N]>> {
    if (this.prediction.repeating) return new Promise(() => {}); // the step's first run has made this call
    this.#session.prepareToSend();
    return this.#session.calls.invoke(name, args, timeout);
  }

  /** Answers the server's calls to a method. The handler may be async, and may throw `Refused`. */
  handle<N extends Name<G['clientMethods']> | (string & {})>(
    name: N,
    handler: Handler<G['clientMethods'], N>,
  ): Unsubscribe {
    const { handlers } = this.#session.calls;
    handlers.set(name, handler as Data);
    return () => void (handlers.get(name) === handler && handlers.delete(name));
  }

  /** Listens for one of the server's events. */
  on<N extends Name<G['clientEvents']>>(name: N, listener: (event: G['clientEvents'][N]) => unknown): Unsubscribe {
    return this.#session.listenersOf(name).add(listener as Data);
  }

  /** Sends an event that is declared `@Remote(from_clients=True)`. Without a connection, it is dropped. */
  emit<N extends Name<G['serverEvents']>>(name: N, event: G['serverEvents'][N]): void {
    if (this.#session.prepareToSend()) this.#session.emit(name, event as Data);
  }
}
