/** Compares the schema that a client was built on with a server's. What a server has only added does no harm. */

import type { Data } from './game.ts';
import { type Entry, type Field, find, nameOf, type Schema, type Type } from './schema.ts';

/** Describes each thing that would break the client, in a room of this kind. */
export function differences(built: Schema, served: Schema, kind = ''): string[] {
  const found = new Set<string>();
  const seen = new Set<string>();
  const kinds = Object.keys(built.rooms ?? {});
  const isNewKind = kinds.length > 0 && !kinds.includes(kind); // such as a queue, which need not have the game's names

  function compareEntries<T extends Entry>(what: string, ours: T[], theirs: T[], compare: (a: T, b: T) => void): void {
    for (const entry of ours.filter((each) => each.kinds?.includes(kind) ?? true)) {
      const other = find(theirs, nameOf(entry));
      if (other) compare(entry, other);
      else if (!isNewKind) found.add(`The server has no ${what} ${nameOf(entry)}.`);
    }
  }

  function compareText(place: string, ours: string, theirs: string): void {
    if (ours !== theirs) found.add(`${place} is ${ours} in this client, and ${theirs} on the server.`);
  }

  function compareFields(owner: string, ours: Field[], theirs: Field[], isSent: boolean): void {
    for (const { name, type } of ours) {
      const other = theirs.find((field) => field.name === name);
      const has = theirs.map((field) => field.name).join(', ') || 'nothing';
      if (other) compareTypes(`${owner}.${name}`, type, other.type, isSent);
      else found.add(`The server has no ${owner}.${name}. There, ${owner} has ${has}.`);
    }
    for (const { name, required } of isSent ? theirs : []) {
      const own = ours.find((field) => field.name === name);
      if (required && !own?.required) found.add(`The server now requires ${owner}.${name}.`);
    }
  }

  function compareTypes(place: string, ours: Type, theirs: Type, isSent: boolean): void {
    const [keys, theirKeys]: [string[], string[]] = [[], []];
    compareText(place, describe(ours, keys), describe(theirs, theirKeys));
    for (const key of keys) compareClass(key, theirKeys, isSent);
  }

  function compareClass(key: string, theirKeys: string[], isSent: boolean): void {
    const ours = built.classes[key];
    const theirs = theirKeys.map((each) => served.classes[each]).find((each) => each?.tag === ours?.tag);
    if (!ours || !theirs || seen.has(`${key} ${isSent}`)) return;
    seen.add(`${key} ${isSent}`);
    compareFields(key, ours.fields ?? [], theirs.fields ?? [], isSent);
    if (ours.data) compareTypes(key, ours.data, theirs.data ?? { kind: 'none' }, isSent);
    for (const subclass of ours.subclasses) compareClass(subclass, theirs.subclasses, isSent);
  }

  compareEntries('component', built.components, served.components, (ours, theirs) => {
    compareText(`The replication of ${ours.name}`, ours.replicate, theirs.replicate);
    compareFields(ours.name, ours.fields, theirs.fields, false);
  });
  compareEntries('event', built.events, served.events, (ours, theirs) => {
    if (theirs.side !== 'both') compareText(`The side that gets ${ours.name}`, ours.side, theirs.side);
    compareFields(ours.name, ours.fields, theirs.fields, ours.side !== 'client');
  });
  compareEntries('method', built.methods, served.methods, (ours, theirs) => {
    const [own, other] = [ours, theirs].map(({ parameters }) => parameters.filter((each) => !each.keyword));
    const order = (parameters: Field[] = []) => `(${parameters.map(({ name }) => name).join(', ')})`;
    compareText(`The call ${ours.name}`, order(own), order(other?.slice(0, own?.length)));
    if (theirs.side !== 'both') compareText(`The side that runs ${ours.name}`, ours.side, theirs.side);
    compareFields(ours.name, ours.parameters, theirs.parameters, ours.side !== 'client');
    compareTypes(`The result of ${ours.name}`, ours.result, theirs.result, ours.side !== 'server');
  });
  return [...found];
}

/** Writes a type much as Python does, and adds the classes that it names to `keys`. */
export function describe(type: Type, keys: string[] = []): string {
  const all = (types: Type[]) => types.map((each) => describe(each, keys));
  switch (type.kind) {
    case 'literal':
      return `literal[${type.values.map(describeLiteral).sort().join(', ')}]`;
    case 'enum':
    case 'flag':
      return `${type.kind}[${[...type.members].sort().join(', ')}]`;
    case 'class':
      keys.push(type.name);
      return type.name.replace(/#.*/, ''); // the number of a namesake may differ from room to room
    case 'text':
    case 'vector':
      return type.name;
    case 'list':
    case 'optional':
      return `${type.kind}[${describe(type.item, keys)}]`;
    case 'tuple':
      return `tuple[${all(type.items).join(', ')}]`;
    case 'map':
      return `map[${all([type.key, type.item]).join(', ')}]`;
    case 'union':
      return all(type.members.map((member) => member.type))
        .sort()
        .join(' | ');
    default:
      return type.kind;
  }
}

/** A huge int and bytes are left out, because a generated schema has them in other forms. */
function describeLiteral(value: Data): string {
  return Object(value) === value || typeof value === 'bigint' ? '...' : JSON.stringify(value);
}
