/** The schema: what a client may see and call. docs/protocol.md describes its form. */

import type { Data } from './game.ts';

export type Type =
  | { kind: 'none' | 'bool' | 'int' | 'float' | 'str' | 'bytes' | 'entity' | 'any' | 'array' }
  | { kind: 'literal'; values: Data[] }
  | { kind: 'enum' | 'flag'; name: string; members: string[] }
  | { kind: 'text' | 'class'; name: string }
  | { kind: 'list' | 'optional'; item: Type }
  | { kind: 'tuple'; items: Type[] }
  | { kind: 'map'; key: Type; item: Type }
  | { kind: 'vector'; name: string; length: number; item: Type }
  | { kind: 'union'; members: Member[] };

export interface Member {
  tag: string;
  type: Type;
}

/** A field, or a parameter. */
export interface Field {
  name: string;
  type: Type;
  required: boolean;
  keyword?: boolean;
  precision?: number;
  patchable?: boolean;
  angle?: boolean;
}

export interface Entry {
  name: string;
  origin?: string;
  retired?: boolean;
  /** In a generated schema: the kinds of room that have it, if not all do. */
  kinds?: string[];
}

export interface ComponentType extends Entry {
  replicate: 'all' | 'owner' | 'input';
  bases: string[];
  fields: Field[];
}

export type Side = 'server' | 'client' | 'both';

export interface MethodType extends Entry {
  side: Side;
  parameters: Field[];
  result: Type;
}

export interface EventType extends Entry {
  side: Side;
  fields: Field[];
}

export interface ClassType {
  tag: string;
  subclasses: string[];
  fields?: Field[];
  data?: Type;
}

export type Classes = Record<string, ClassType>;

export interface Schema {
  components: ComponentType[];
  methods: MethodType[];
  events: EventType[];
  classes: Classes;
  /** In a generated schema: the key of each kind of room's options. */
  rooms?: Record<string, string | null>;
}

export const EMPTY_SCHEMA: Schema = { components: [], methods: [], events: [], classes: {} };
export const ANY: Type = { kind: 'any' };

/** Events that share a name go by their origin. */
export const nameOf = (entry: Entry): string => entry.origin ?? entry.name;

export function find<T extends Entry>(entries: T[], name: string): T | undefined {
  return entries.find((entry) => nameOf(entry) === name && !entry.retired);
}

/** Returns a class, and then its subclasses at every depth. */
export function familyOf(classes: Classes, key: string): ClassType[] {
  const base = classes[key];
  return base ? [base, ...base.subclasses.flatMap((subclass) => familyOf(classes, subclass))] : [];
}
