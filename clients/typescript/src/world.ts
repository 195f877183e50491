/** The client's copy of the server's entities. */

import type { AnyGame, ComponentName, Entity, Fields, GameTypes, Row } from './game.ts';
import { ensure, Listeners } from './listeners.ts';
import type { ComponentType } from './schema.ts';

/** One component of one entity. */
export interface Slot {
  readonly entity: Entity;
  type: ComponentType;
  /** The object that the game sees. It stays the same for as long as the entity has the component. */
  readonly value: Fields;
  /** The entity's slots, under their own names and their bases'. After a despawn, it keeps the last ones. */
  readonly siblings: Map<string, Slot>;
  /** By field, the written form of each array and map, which edits apply to. */
  written?: Fields;
}

/** The components of one name, subclasses included. */
export class Store {
  readonly slots = new Map<Entity, Slot>();
  readonly added = new Listeners<[Slot]>();
  readonly changed = new Listeners<[Slot, string[]]>();
  readonly removed = new Listeners<[Slot]>();
}

/** Returns the entity and its named components, or nothing if it lacks one. */
export function rowOf(slot: Slot, names: string[]): [Entity, ...Fields[]] | undefined {
  const row: [Entity, ...Fields[]] = [slot.entity];
  for (const name of names) {
    const sibling = slot.siblings.get(name);
    if (!sibling) return;
    row.push(sibling.value);
  }
  return row;
}

/** The entities that this client can see. Change only input components, and those that you predict. */
export class World<G extends GameTypes = AnyGame> {
  /** @internal */
  readonly slots = new Map<Entity, Map<string, Slot>>();
  readonly #stores = new Map<string, Store>();
  readonly #checkName: (name: string) => void;

  /** @internal `checkName` gets each component's name when it is first used. */
  constructor(checkName: (name: string) => void) {
    this.#checkName = checkName;
  }

  /** Returns an entity's component, if it has one. A base's name also finds its subclasses. */
  get<N extends ComponentName<G>>(entity: Entity | null | undefined, name: N): G['components'][N] | undefined {
    return this.store(name).slots.get(entity ?? -1)?.value as G['components'][N] | undefined;
  }

  /** Returns a singleton, if the server has made it. */
  singleton<N extends ComponentName<G>>(name: N): G['components'][N] | undefined {
    return this.get(0, name);
  }

  /** Returns `[entity, a, b, ...]` for each entity that has all these components. */
  query<Names extends [ComponentName<G>, ...ComponentName<G>[]]>(...names: Names): Row<G, Names>[] {
    const stores = names.map((name) => this.store(name).slots);
    const fewest = stores.reduce((a, b) => (b.size < a.size ? b : a));
    return Array.from(fewest.values(), (slot) => rowOf(slot, names)).filter(Boolean) as Row<G, Names>[];
  }

  /** Returns the id of each entity that has a component. */
  entities(): Entity[] {
    return [...this.slots.keys()].filter(Boolean);
  }

  /** Returns all of an entity's components, by their own names. */
  componentsOf(entity: Entity): Partial<G['components']> {
    const slots = this.slots.get(entity)?.values() ?? [];
    return Object.fromEntries(Array.from(slots, ({ type, value }) => [type.name, value])) as Partial<G['components']>;
  }

  /** @internal */
  store(name: string): Store {
    if (!this.#stores.has(name)) this.#checkName(name);
    return ensure(this.#stores, name, () => new Store());
  }
}
