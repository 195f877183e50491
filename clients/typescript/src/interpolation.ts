/** Where to draw things between two ticks. */

import type { Clock } from './clock.ts';
import { now } from './connection.ts';
import type { AnyGame, ComponentName, Entity, Fields, GameTypes, Name, Row } from './game.ts';
import type { Unsubscribe } from './listeners.ts';
import type { Prediction } from './prediction.ts';
import { type FollowOptions, Track } from './track.ts';
import type { Slot, World } from './world.ts';

/** A timer may fire this many seconds late, so predicted entities are drawn that much further back. */
const TIMER_SLACK = 0.004;

/**
 * Gives components as they should be drawn now. It never changes the world.
 *
 * Predicted entities are drawn between the client's last two ticks. The others are drawn `delay` seconds in the past,
 * so that there is a state before and after that time even when states arrive unevenly.
 */
export class Interpolation<G extends GameTypes = AnyGame> {
  /** In seconds. Raise it for a low tick rate, or a network with jitter. At least two states' worth is used. */
  delay = 0.1;
  /** Over how many seconds a correction of a predicted entity is spread. */
  smoothing = 0.15;
  /** @internal */
  readonly heldEvents = new Set<string>();
  readonly #world: World;
  readonly #clock: Clock;
  readonly #prediction: Prediction;
  readonly #followed = new Map<string, { tracks: Map<Slot, Track>; stop: Unsubscribe }>();
  /** Whether the state that is being applied is a full one, whose entities are shown at once. */
  #isReset = false;
  #frameTime?: number;

  /** @internal */
  constructor(world: World, clock: Clock, prediction: Prediction) {
    this.#world = world;
    this.#clock = clock;
    this.#prediction = prediction;
    prediction.corrected.add((slot, before) => {
      for (const { tracks } of this.#followed.values()) tracks.get(slot)?.smooth(before, now(), now() + this.smoothing);
    });
  }

  /** Starts to record a component's recent values. A later call for the same component replaces this one. */
  follow<N extends ComponentName<G>>(name: N, options: FollowOptions<Name<G['components'][N]>> = {}): Unsubscribe {
    this.#followed.get(name)?.stop();
    const [store, clock, tracks] = [this.#world.store(name), this.#clock, new Map<Slot, Track>()];
    const start = (slot: Slot, born: number) => {
      const track = new Track(slot, options);
      track.born = born;
      track.record(clock.stateTick, clock.interval, false);
      tracks.set(slot, track);
    };
    for (const slot of store.slots.values()) start(slot, -Infinity);
    const handles = [
      store.added.add((slot) => start(slot, this.#isReset ? -Infinity : clock.stateTick)),
      store.changed.add((slot) => {
        if (!this.#prediction.words.has(slot)) tracks.get(slot)?.record(clock.stateTick, clock.interval, false);
      }),
      store.removed.add((slot) => {
        if (this.#isReset) tracks.delete(slot);
        else tracks.get(slot)?.end(clock.stateTick, clock.interval);
      }),
    ];
    const stop = () => {
      for (const handle of handles) handle();
      if (this.#followed.get(name)?.stop === stop) this.#followed.delete(name);
    };
    this.#followed.set(name, { tracks, stop });
    return stop;
  }

  /** Holds back these events until the screen shows their tick, so an explosion comes when the rocket lands. */
  followEvents(...names: Name<G['clientEvents']>[]): Unsubscribe {
    for (const name of names) this.heldEvents.add(name);
    return () => {
      for (const name of names) this.heldEvents.delete(name);
    };
  }

  /** Returns a followed component as it should be drawn now, if the entity has it. It may be a copy, so only read it. */
  of<N extends ComponentName<G>>(entity: Entity | null | undefined, name: N): G['components'][N] | undefined {
    this.#tracksOf(name);
    const slot = this.#world.slots.get(entity ?? -1)?.get(name);
    return (slot && this.#drawn(slot, name)) as G['components'][N] | undefined;
  }

  /**
   * Returns `[entity, a, b, ...]` for what is on the screen now. The first component must be followed. Unlike the
   * world's query, it leaves out an entity until the screen gets to its spawn, and has it until its despawn.
   */
  query<Names extends [ComponentName<G>, ...ComponentName<G>[]]>(...names: Names): Row<G, Names>[] {
    const [tick, rows] = [this.#serverTick(this.#now()), [] as unknown[]];
    for (const { slot, born, gone, isPredicted } of this.#tracksOf(names[0]).values()) {
      if (tick >= gone || (tick < born && !isPredicted)) continue;
      const slots = names.map((name, i) => (i ? slot.siblings.get(name) : slot));
      if (slots.includes(undefined)) continue;
      rows.push([slot.entity, ...names.map((name, i) => this.#drawn(slots[i] as Slot, name))]);
    }
    return rows as Row<G, Names>[];
  }

  /** @internal The server's tick that the player sees. A client that doesn't interpolate sees the latest state. */
  get view(): number {
    return Math.min(this.#followed.size ? this.#serverTick(this.#now()) : Infinity, this.#clock.stateTick);
  }

  /** @internal The seconds until the screen shows the latest state, or without one, the present. */
  secondsUntilDrawn(hasState: boolean): number {
    return hasState ? (this.#clock.stateTick - this.#serverTick(now())) / this.#clock.rate : this.#lead;
  }

  /** @internal Call it before the world's listeners. */
  onState(isReset: boolean): void {
    this.#isReset = isReset;
    const shown = isReset ? Infinity : this.#serverTick(now());
    for (const { tracks } of this.#followed.values()) {
      for (const [slot, track] of tracks) if (track.gone < Infinity && track.gone <= shown) tracks.delete(slot);
    }
  }

  /** @internal Call it after the prediction's steps. */
  onTick(): void {
    for (const slot of this.#prediction.words.keys()) {
      for (const { tracks } of this.#followed.values()) tracks.get(slot)?.record(this.#clock.ticks, 1, true);
    }
  }

  get #lead(): number {
    return Math.max(this.delay, (2 * this.#clock.interval) / this.#clock.rate);
  }

  #serverTick(time: number): number {
    return this.#clock.serverTickAt(time - this.#lead);
  }

  /** One time for all that a frame draws, or the camera and its target would drift apart. */
  #now(): number {
    if (this.#frameTime === undefined) {
      this.#frameTime = now();
      queueMicrotask(() => {
        this.#frameTime = undefined;
      });
    }
    return this.#frameTime;
  }

  #drawn(slot: Slot, name: string): Fields {
    const [track, time] = [this.#followed.get(name)?.tracks.get(slot), this.#now()];
    if (!track) return slot.value;
    return track.at(track.isPredicted ? this.#clock.ownTickAt(time - TIMER_SLACK) - 1 : this.#serverTick(time), time);
  }

  #tracksOf(name: string): Map<Slot, Track> {
    const followed = this.#followed.get(name);
    if (!followed) throw new Error(`Call interpolation.follow('${name}') first.`);
    return followed.tracks;
  }
}
