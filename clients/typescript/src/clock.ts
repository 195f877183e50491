/** The client's ticks, the round trip, and where the server's clock is. All times are in seconds. */

import { type Connection, now } from './connection.ts';
import { Listeners } from './listeners.ts';

const SAMPLES = 5;
const MOST_CATCH_UP = 0.25;
/** The fraction of the error in the estimated arrival of states that each one corrects. */
const CORRECTION = 0.05;
const [RESET_SECONDS, STILL_SECONDS] = [0.5, 0.25];

export class Clock {
  readonly ticked = new Listeners<[]>();
  /** The client's own ticks. */
  ticks = 0;
  /** The tick of the latest state, and the number of ticks from one state to the next. */
  stateTick = 0;
  interval = 1;
  readonly #connection: Connection;
  #timer?: ReturnType<typeof setTimeout>;
  #tickedAt = 0;
  #pingAt = 0;
  #pings = new Map<number, number>();
  #pongs: { roundTrip: number; offset: number }[] = [];
  /** The time of a state minus the time at which it arrives. */
  #arrivalOffset = 0;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  get rate(): number {
    return this.#connection.facts.tick_rate;
  }

  get roundTrip(): number {
    return median(this.#pongs.map(({ roundTrip }) => roundTrip)) ?? 0;
  }

  get serverTime(): number {
    return now() + (median(this.#pongs.map(({ offset }) => offset)) ?? this.#arrivalOffset);
  }

  /** The client's tick at a time, with a fraction. */
  ownTickAt(time: number): number {
    return this.ticks + (time - this.#tickedAt) * this.rate;
  }

  /** The server's tick whose state would arrive at a time, with a fraction. */
  serverTickAt(time: number): number {
    return (time + this.#arrivalOffset) * this.rate;
  }

  start(): void {
    this.#tickedAt = this.#pingAt = now();
    this.#run();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#pings.clear();
  }

  onState(tick: number, interval: number | undefined, isReset: boolean): void {
    this.interval = interval ?? (isReset ? 1 : this.interval);
    const error = tick / this.rate - now() - this.#arrivalOffset;
    // If nothing has changed for a while, skipping ahead shows no jump.
    const wasStill = tick - this.stateTick > this.interval + STILL_SECONDS * this.rate;
    const jumps = isReset || error < -RESET_SECONDS || error > (wasStill ? 0 : RESET_SECONDS);
    this.#arrivalOffset += jumps ? error : error * CORRECTION;
    this.stateTick = tick;
    if (isReset) this.#pongs = [];
  }

  onPong(id: number, clock: number): void {
    const sentAt = this.#pings.get(id);
    if (sentAt === undefined) return;
    this.#pings.delete(id);
    const roundTrip = now() - sentAt;
    this.#pongs = [...this.#pongs.slice(1 - SAMPLES), { roundTrip, offset: clock + roundTrip / 2 - now() }];
  }

  /** Ticks keep to a schedule, so a late timer loses none. A long gap, as in a hidden tab, is skipped. */
  #run(): void {
    const [connection, step, time] = [this.#connection, 1 / this.rate, now()];
    this.#tickedAt = Math.max(this.#tickedAt, time - Math.max(MOST_CATCH_UP, 2 * step));
    while (this.#tickedAt + step <= time && connection.status === 'connected') {
      this.#tickedAt += step;
      this.ticks++;
      this.ticked.emit();
    }
    if (connection.status !== 'connected') return;
    if (time >= this.#pingAt) {
      this.#pingAt = time + 1;
      this.#pings.set(this.ticks, time);
      connection.send(['ping', this.ticks]);
      connection.socket?.expectFrame();
    }
    this.#timer = setTimeout(() => this.#run(), Math.ceil(1000 * (this.#tickedAt + step - now())));
  }
}

function median(numbers: number[]): number | undefined {
  return numbers.sort((a, b) => a - b)[numbers.length >> 1];
}
