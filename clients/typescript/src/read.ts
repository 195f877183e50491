/** Turns written values into JavaScript's. It never changes the written value, which later edits may need. */

import type { Data, Fields } from './game.ts';
import { ANY, type Classes, type ClassType, type Field, familyOf, type Member, type Type } from './schema.ts';
import { ARRAY_TYPES, isAmbiguous, isScalar, isTyped, type NdArray, TAG, VALUE } from './values.ts';

export function read(type: Type, data: Data, classes: Classes): Data {
  if (data === null) return null; // a component's field may be nil, whatever its type
  switch (type.kind) {
    case 'optional':
      return read(type.item, data, classes);
    case 'list':
      return (data instanceof Map ? data.get('items') : data).map((item: Data) => read(type.item, item, classes));
    case 'tuple':
      return type.items.map((item, i) => read(item, data[i], classes));
    case 'map':
      return new Map(
        Array.from(data, ([key, item]: Data) => [read(type.key, key, classes), read(type.item, item, classes)]),
      );
    case 'array':
      return readArray(data);
    case 'class':
      return readClass(familyOf(classes, type.name), data, classes);
    case 'union':
      return data instanceof Map ? readUnion(type.members, data, classes) : readAny(data);
    default:
      return readAny(data);
  }
}

/** Reads a map of fields, or an array of them in the schema's order. */
export function readFields(fields: Field[], data: Data, classes: Classes): Fields {
  const values: Fields = {};
  fields.forEach(({ name, type }, i) => {
    const item = data instanceof Map ? data.get(name) : data[i];
    if (item !== undefined) values[name] = read(type, item, classes);
  });
  return values;
}

/** Reads a value that has no annotation. Within a class or a vector, it is `isOpaque`. */
export function readAny(data: Data, isOpaque = false): Data {
  if (Array.isArray(data)) return data.map((item) => readAny(item, isOpaque));
  if (data instanceof Uint8Array) return data.slice(); // a view would keep its whole frame
  if (!(data instanceof Map)) return data;
  const [tag, value] = [data.get(TAG), data.get(VALUE)];
  if (tag === 'int') return value[0] === '-' ? -BigInt(value.slice(1)) : BigInt(value);
  if (tag === 'dict' && !isOpaque) return read({ kind: 'map', key: ANY, item: ANY }, value, {});
  if (tag === 'set' && !isOpaque) return new Set(readAny(value));
  const entries = Array.from(data, ([key, item]): [Data, Data] => [key, readAny(item, isOpaque || isTyped(tag))]);
  return entries.every(([key]) => typeof key === 'string') ? Object.fromEntries(entries) : new Map(entries);
}

function readArray(data: Map<string, Data>): NdArray {
  const dtype: keyof typeof ARRAY_TYPES = data.get('dtype');
  const aligned: ArrayBuffer = data.get('bytes').slice().buffer;
  return { dtype, shape: [...data.get('shape')], data: new (ARRAY_TYPES[dtype] ?? Uint8Array)(aligned) };
}

function readClass(family: ClassType[], data: Data, classes: Classes): Data {
  const tag = data instanceof Map ? data.get(TAG) : undefined;
  const cls = tag ? family.find((each) => each.tag === tag) : family[0];
  if (cls?.fields) return { ...(tag && { [TAG]: tag }), ...readFields(cls.fields, data, classes) };
  if (!cls?.data) return readAny(data); // a subclass that the server defined after it sent the schema
  return tag ? { [TAG]: tag, [VALUE]: read(cls.data, data.get(VALUE), classes) } : read(cls.data, data, classes);
}

function readUnion(members: Member[], data: Map<string, Data>, classes: Classes): Data {
  const tag = data.get(TAG);
  for (const member of members) {
    const { type } = member;
    const family = type.kind === 'class' ? familyOf(classes, type.name) : [];
    if (family.some((each) => each.tag === tag)) return readClass(family, data, classes);
    if (member.tag !== tag || type.kind === 'int') continue;
    const value = read(type, data.get(VALUE), classes);
    if (family[0]) return { [TAG]: family[0].tag, ...value }; // a typed dict, whose tag spells out its fields
    return !isScalar(type) && isAmbiguous(member, members) ? { [TAG]: tag, [VALUE]: value } : value;
  }
  return readAny(data);
}
