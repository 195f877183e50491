/**
 * Sends the player's inputs, runs the game's step functions on them at once, and reconciles with the server.
 *
 * The world shows the predicted values. A state applies to the server's own last values, its *word*, so those are put
 * back before each state. If the new word is what was predicted for the input that it acknowledges, the prediction
 * returns. Otherwise the later inputs run again from the word.
 */

import type { Connection } from './connection.ts';
import type { AnyGame, ComponentName, Data, Fields, GameTypes } from './game.ts';
import { guarded, Listeners, type Unsubscribe } from './listeners.ts';
import { isEqual } from './values.ts';
import { rowOf, type Slot, type World } from './world.ts';
import { writeFields } from './write.ts';

/** The seconds that a client runs ahead of the server. It bounds the cost of a correction. */
const LONGEST_LEAD = 2;
/** Two languages' sines and square roots may differ in the last digits. */
const ROUNDING = 1e-9;

type Copies = Map<Slot, Fields>;

interface Step {
  number: number;
  inputs: Copies;
  after: Copies;
}

export class Prediction<G extends GameTypes = AnyGame> {
  /** How often the server has disagreed. Any change that it alone makes to a predicted component counts. */
  corrections = 0;
  /** The latest disagreement, in words. */
  lastCorrection = '';
  /** Whether the steps are running again after a correction. Play no sound then. */
  repeating = false;
  /** @internal Gets a slot, and its values before the correction. */
  readonly corrected = new Listeners<[Slot, Fields]>();
  /** @internal The server's word for each predicted component. */
  words: Copies = new Map();
  readonly #connection: Connection;
  readonly #world: World;
  readonly #passes = new Set<{ names: string[]; step: (...row: Data[]) => void }>();
  readonly #included = new Set<string>();
  /** Those that the server hasn't acknowledged. */
  #steps: Step[] = [];
  /** What was predicted after the last step that it has. */
  #expected: Copies = new Map();
  #number = 0;
  #sent?: Data[];
  #isServerPaused = false;

  /** @internal */
  constructor(connection: Connection, world: World) {
    this.#connection = connection;
    this.#world = world;
  }

  /** Also predicts the entities that have this component, such as moving platforms. */
  include(name: ComponentName<G>): Unsubscribe {
    this.#included.add(name);
    return () => void this.#included.delete(name);
  }

  /** @internal */
  add(names: string[], step: (...row: Data[]) => void): Unsubscribe {
    for (const name of names) this.#world.store(name); // which checks the name
    const pass = { names, step };
    this.#passes.add(pass);
    return () => void this.#passes.delete(pass);
  }

  /** @internal The number of the last input, if there are inputs. */
  get lastInput(): number | null {
    return this.#sent ? this.#number : null;
  }

  /** @internal */
  restart(): void {
    [this.#steps, this.#expected, this.#sent, this.#isServerPaused] = [[], new Map(), undefined, false];
  }

  /** @internal */
  tick(view: number[]): void {
    const { schema, facts } = this.#connection;
    const inputs = this.#inputs();
    if (!inputs.length || this.#isServerPaused || this.#steps.length >= LONGEST_LEAD * facts.tick_rate) return;
    const records = inputs.map(({ entity, type, value }) => {
      return [entity, type.name, writeFields(type.fields, value, type.name, schema.classes)];
    });
    this.#connection.send(['input', this.#number + 1, isEqual(records, this.#sent) ? [] : records, ...view]);
    this.#sent = records;
    const step = { number: ++this.#number, inputs: copy(inputs), after: new Map() };
    this.#steps.push(step);
    this.#run(step);
  }

  /** @internal */
  onAck(number: number, isPaused: boolean): void {
    this.#isServerPaused = isPaused;
    while (this.#steps[0] && this.#steps[0].number <= number) this.#expected = (this.#steps.shift() as Step).after;
  }

  /** @internal `applyState` writes the server's changes to the world. */
  reconcile(applyState: () => void): void {
    const predicted: Copies = new Map(Array.from(this.words.keys(), (slot) => [slot, { ...slot.value }]));
    assign(this.words);
    applyState();
    const slots = new Set(this.#rows().flatMap(({ owned }) => owned));
    this.words = copy(slots);
    let agrees = true;
    for (const slot of slots) agrees = this.#compare(slot, agrees) && agrees;
    if (agrees) {
      for (const slot of slots) Object.assign(slot.value, predicted.get(slot));
      return;
    }
    this.#expected = copy(slots);
    const current = copy(this.#inputs());
    this.repeating = true;
    for (const step of this.#steps) {
      assign(step.inputs);
      step.inputs = copy(step.inputs.keys()); // a step may edit its input
      this.#run(step);
    }
    this.repeating = false;
    assign(current);
    for (const [slot, before] of predicted) if (slots.has(slot)) this.corrected.emit(slot, before);
  }

  /** Whether the word is as expected. A field that differs by less than its precision keeps the client's value. */
  #compare(slot: Slot, counts: boolean): boolean {
    const expected = this.#expected.get(slot);
    if (!expected) return false;
    let wrong: string | undefined;
    for (const { name, precision = 0 } of slot.type.fields) {
      const [own, word] = [expected[name], slot.value[name]];
      if (isEqual(own, word, 0.999 * precision + ROUNDING)) slot.value[name] = structuredClone(own);
      else wrong ??= `${slot.type.name}.${name} was ${own} on the client, and ${word} on the server`;
    }
    if (wrong && counts) [this.corrections, this.lastCorrection] = [this.corrections + 1, wrong];
    return !wrong;
  }

  #run(step: Step): void {
    const dt = 1 / this.#connection.facts.tick_rate;
    for (const { pass, row, owned } of this.#rows()) {
      for (const slot of owned) if (!this.words.has(slot)) this.words.set(slot, structuredClone(slot.value));
      guarded(pass.step, ...row, dt);
    }
    step.after = copy(this.words.keys());
  }

  /** For each step function and each entity that it runs for: its arguments, and the slots that it predicts. */
  #rows() {
    const inputs = this.#inputs();
    const included = [...(inputs.length ? this.#included : [])].flatMap((name) => this.#slotsOf(name));
    const entities = new Map([...inputs, ...included].sort((a, b) => a.entity - b.entity).map((it) => [it.entity, it]));
    return [...this.#passes].flatMap((pass) =>
      [...entities.values()].flatMap((slot) => {
        const row = rowOf(slot, pass.names);
        const slots = row ? pass.names.map((name) => slot.siblings.get(name) as Slot) : [];
        return row ? [{ pass, row, owned: slots.filter(({ type }) => type.replicate !== 'input') }] : [];
      }),
    );
  }

  /** A client gets only its own player's input components. */
  #inputs(): Slot[] {
    const types = this.#connection.schema.components.filter(({ replicate }) => replicate === 'input');
    return [...new Set(types.flatMap(({ name }) => this.#slotsOf(name)))];
  }

  #slotsOf(name: string): Slot[] {
    return [...this.#world.store(name).slots.values()];
  }
}

function copy(slots: Iterable<Slot>): Copies {
  return new Map(Array.from(slots, (slot) => [slot, structuredClone(slot.value)]));
}

function assign(copies: Copies): void {
  for (const [slot, values] of copies) Object.assign(slot.value, values);
}
