/** Applies a server's states to a world. */

import { applyEdit, readColumn, readIds } from './columns.ts';
import type { Data, Entity } from './game.ts';
import { ensure, guarded } from './listeners.ts';
import { read, readAny } from './read.ts';
import type { Classes, ComponentType, Field, Schema } from './schema.ts';
import { isEqual, TAG } from './values.ts';
import type { Slot, Store, World } from './world.ts';

/** By the name of a `Patchable` class: a function that returns the value after a patch. */
export type Patches = Record<string, (value: Data, patch: Data) => Data>;

type Block = [action: number, component: number, ids: number[], ...columns: Data[]];

const [ADD, SET, EDIT, REMOVE] = [0, 1, 2, 3];

export class Replica {
  /** It changes when the server's ids and ticks start again. */
  epoch?: string;
  readonly #world: World;
  readonly #patches: Patches;
  #added = new Set<Slot>();
  #changed = new Map<Slot, string[]>();
  #removed: Slot[] = [];

  constructor(world: World, patches: Patches) {
    this.#world = world;
    this.#patches = patches;
  }

  apply({ components, classes }: Schema, blocks: Block[], extras: Map<string, Data>): void {
    const { slots } = this.#world;
    const typeOf = (number: number) => components[number] as ComponentType;
    if (extras.get('reset')) this.#reset(components, blocks, extras.get('epoch'));
    // Removals go first, because a subclass may be taking its base's place.
    for (const [action, number, gaps] of blocks) {
      for (const entity of action === REMOVE ? readIds(gaps) : []) {
        const slot = slots.get(entity)?.get(typeOf(number).name);
        if (slot?.type.name === typeOf(number).name) this.#remove(slot);
      }
    }
    for (const [action, number, gaps, ...columns] of blocks) {
      if (action !== ADD && action !== SET && action !== EDIT) continue;
      const type = typeOf(number);
      const store = this.#world.store(type.name).slots;
      const targets = readIds(gaps).map((id) => (action === ADD ? this.#add(id, type) : (store.get(id) as Slot)));
      for (let i = 0; i < columns.length; i += 2) {
        this.#setColumn(action, type, type.fields[columns[i]] as Field, targets, columns[i + 1], classes);
      }
    }
    for (const entity of readIds(extras.get('gone') ?? [])) this.#despawn(entity);
  }

  /** Tells the listeners what has changed. It comes afterwards, so that they see a whole state. */
  notify(): void {
    const [added, changed, removed] = [this.#added, this.#changed, this.#removed];
    [this.#added, this.#changed, this.#removed] = [new Set(), new Map(), []];
    for (const slot of removed) for (const store of this.#storesOf(slot.type)) store.removed.emit(slot);
    for (const slot of added) {
      for (const store of this.#storesOf(slot.type)) store.added.emit(slot);
    }
    for (const [slot, fields] of changed) {
      for (const store of this.#storesOf(slot.type)) store.changed.emit(slot, fields);
    }
  }

  /** Removes what a full state doesn't have. The rest stays, so that a reconnection shows only real changes. */
  #reset(components: ComponentType[], blocks: Block[], epoch: string): void {
    const kept = new Map<Entity, Set<string | undefined>>();
    for (const [action, number, gaps] of epoch === this.epoch ? blocks : []) {
      for (const id of action === ADD ? readIds(gaps) : []) {
        ensure(kept, id, () => new Set()).add(components[number]?.name);
      }
    }
    for (const [entity, siblings] of this.#world.slots) {
      const names = kept.get(entity);
      if (!names) this.#despawn(entity);
      else for (const slot of siblings.values()) if (!names.has(slot.type.name)) this.#remove(slot);
    }
    this.epoch = epoch;
  }

  #add(entity: Entity, type: ComponentType): Slot {
    const old = this.#world.store(type.name).slots.get(entity);
    if (old?.type.name === type.name && (old.type === type || isEqual(old.type, type))) {
      old.type = type;
      return old;
    }
    if (old) this.#remove(old);
    const siblings = ensure(this.#world.slots, entity, () => new Map());
    const slot: Slot = { entity, type, siblings, value: type.bases.length ? { [TAG]: type.name } : {} };
    for (const name of [type.name, ...type.bases]) {
      siblings.set(name, slot);
      this.#world.store(name).slots.set(entity, slot);
    }
    this.#added.add(slot);
    return slot;
  }

  #remove(slot: Slot): void {
    for (const name of [slot.type.name, ...slot.type.bases]) {
      slot.siblings.delete(name);
      this.#world.store(name).slots.delete(slot.entity);
    }
    if (!slot.siblings.size) this.#world.slots.delete(slot.entity);
    this.#removed.push(slot);
  }

  #despawn(entity: Entity): void {
    for (const slot of new Set(this.#world.slots.get(entity)?.values())) {
      for (const store of this.#storesOf(slot.type)) store.slots.delete(entity);
      this.#changed.delete(slot);
      if (!this.#added.delete(slot)) this.#removed.push(slot);
    }
    this.#world.slots.delete(entity);
  }

  #setColumn(action: number, type: ComponentType, field: Field, slots: Slot[], column: Data, classes: Classes): void {
    const { name } = field;
    const values = readColumn(column, field.precision);
    if (values.length !== slots.length) throw new RangeError(`The column ${name} doesn't match its ids.`);
    const isFloat = field.type.kind === 'float';
    const isWatched = this.#storesOf(type).some((store) => store.changed.size);
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i] as Slot;
      const isNew = action === ADD && this.#added.has(slot);
      if (type.replicate === 'input' && !isNew) continue; // the player's own values hold
      let value = values[i];
      if (!isFloat || typeof value !== 'number') value = this.#valueOf(action, slot, field, value, classes);
      if (isWatched && !isNew && (action !== ADD || !isEqual(slot.value[name], value))) {
        ensure(this.#changed, slot, () => []).push(name);
      }
      slot.value[name] = value;
    }
  }

  #valueOf(action: number, slot: Slot, field: Field, data: Data, classes: Classes): Data {
    const { name, type } = field;
    if (field.patchable && data instanceof Map && data.has('$patch')) return this.#patched(slot, field, data);
    if (data === null || typeof data !== 'object') return read(type, data, classes);
    slot.written ??= {};
    if (action === EDIT) for (const edit of data) applyEdit(slot.written, name, edit);
    else slot.written[name] = data;
    return read(type, slot.written[name], classes);
  }

  #patched(slot: Slot, { name, type }: Field, data: Map<string, Data>): Data {
    const cls = 'name' in type ? type.name : name;
    let value = slot.value[name];
    guarded(() => {
      const patch = this.#patches[cls];
      if (!patch)
        throw new Error(`${slot.type.name}.${name} is out of date. Give the client patches: { ${cls}: ... }.`);
      value = patch(value, readAny(data.get('$patch'), true));
    });
    return value;
  }

  #storesOf(type: ComponentType): Store[] {
    return [type.name, ...type.bases].map((name) => this.#world.store(name));
  }
}
