/** The recent values of one entity's component, which `Interpolation` blends. */

import type { Data, Fields } from './game.ts';
import type { Field, Type } from './schema.ts';
import type { Slot } from './world.ts';

const SAMPLES = 32;

export interface FollowOptions<Name extends string = string> {
  /** The fields to blend. The default is every float, and every vector or tuple of floats. */
  fields?: Name[];
  /** The fields that are angles in radians. They turn the shorter way, as `Transform.heading` always does. */
  angles?: Name[];
  /** A move of more than this in one tick is a teleport, and is not blended. */
  jump?: number;
}

/** A number, or an array of numbers, for each of the blended fields. */
type Values = Data[];
type Sample = [tick: number, values: Values];

export class Track {
  readonly slot: Slot;
  /** The server's ticks between which it is on the screen. */
  born = -Infinity;
  gone = Infinity;
  /** Whether the samples are of the client's own ticks. */
  isPredicted = false;
  readonly #fields: string[];
  readonly #isAngle: boolean[];
  readonly #jump: number;
  #samples: Sample[] = [];
  /** Where a corrected entity is drawn, relative to where it is. It shrinks to nothing between two times. */
  #offset?: { values: Values; from: number; until: number };

  constructor(slot: Slot, { fields, angles = [], jump = Infinity }: FollowOptions) {
    const blends = ({ name, type }: Field) => fields?.includes(name) ?? isFloats(type);
    const blended = slot.type.fields.filter(blends);
    this.slot = slot;
    this.#fields = blended.map(({ name }) => name);
    this.#isAngle = blended.map(({ name, angle }) => angle || angles.includes(name));
    this.#jump = jump;
  }

  /** Notes the values at a tick. If they were last noted over `interval` ticks ago, they stood still meanwhile. */
  record(tick: number, interval: number, isPredicted: boolean): void {
    const values = this.#read(this.slot.value);
    const last = this.#samples.at(-1);
    const areNumbers = last && [...last[1], ...values].flat().every(Number.isFinite); // a field may be nil
    if (!areNumbers || isPredicted !== this.isPredicted || tick <= last[0]) this.#samples = [];
    else if (this.#isJump(last[1], values, interval)) this.#samples.push([tick, last[1]]);
    else if (last[0] < tick - interval) this.#samples.push([tick - interval, last[1]]);
    this.#samples.push([tick, values]);
    this.#samples.splice(0, this.#samples.length - SAMPLES);
    this.isPredicted = isPredicted;
  }

  /** The server removed it at some time since the last state. Its last move was never sent, so it keeps its speed. */
  end(tick: number, interval: number): void {
    this.gone = this.isPredicted ? -Infinity : tick - (interval >> 1);
    const [before, last] = this.#samples.slice(-2);
    if (before && last && before[0] < last[0] && tick - interval <= last[0] && last[0] < this.gone) {
      this.#samples.push([this.gone, this.#between(before, last, this.gone)]);
    }
  }

  /** Spreads a correction over the time until `until`. */
  smooth(before: Fields, time: number, until: number): void {
    const [old, corrected] = [this.#read(before), this.#read(this.slot.value)];
    const error = this.#difference(old, corrected);
    if (this.#isJump(old, corrected, 1)) {
      [this.#samples, this.#offset] = [[], undefined];
      return;
    }
    for (const sample of this.#samples) sample[1] = add(sample[1], error, 1);
    const remaining = this.#offsetBy(add(error, error, -2), time);
    this.#offset = { values: remaining, from: time, until };
  }

  /** Returns the component as it should be drawn. */
  at(tick: number, time: number): Fields {
    const next = this.#samples.findIndex(([each]) => each > tick);
    const [before, after] = [this.#samples[next - 1], this.#samples[next]];
    if (!after && !this.isPredicted && this.gone === Infinity) return this.slot.value;
    const values = before && after ? this.#between(before, after, tick) : (after?.[1] ?? this.#read(this.slot.value));
    const drawn = { ...this.slot.value };
    this.#offsetBy(values, time).forEach((value, i) => {
      drawn[this.#fields[i] as string] = value;
    });
    return drawn;
  }

  #read(component: Fields): Values {
    return this.#fields.map((name) => (Array.isArray(component[name]) ? [...component[name]] : component[name]));
  }

  #between([start, old]: Sample, [end, later]: Sample, tick: number): Values {
    return add(old, this.#difference(old, later), (tick - start) / (end - start));
  }

  #difference(from: Values, to: Values): Values {
    const turn = 2 * Math.PI;
    return add(to, from, -1).map((delta: Data, i: number) => {
      return this.#isAngle[i] ? delta - turn * Math.round(delta / turn) : delta;
    });
  }

  #isJump(from: Values, to: Values, ticks: number): boolean {
    const parts = (values: Values) => values.filter((_, i) => !this.#isAngle[i]).flat();
    return !(Math.hypot(...parts(this.#difference(from, to))) <= this.#jump * ticks);
  }

  #offsetBy(values: Values, time: number): Values {
    const offset = this.#offset;
    if (!offset || time >= offset.until) return values;
    return add(values, offset.values, Math.min((offset.until - time) / (offset.until - offset.from), 1));
  }
}

/** Returns `a + b * scale`, for numbers or nested arrays of them. */
function add(a: Data, b: Data, scale: number): Data {
  return Array.isArray(a) ? a.map((each, i) => add(each, b?.[i], scale)) : a + b * scale;
}

function isFloats(type: Type): boolean {
  if (type.kind === 'tuple') return type.items.every(({ kind }) => kind === 'float');
  return type.kind === 'float' || (type.kind === 'vector' && /^d?vec/.test(type.name));
}
