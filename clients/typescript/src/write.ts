/** Turns JavaScript's values into written ones. A value that doesn't fit throws a `TypeError` that names its place. */

import { describe } from './compatibility.ts';
import type { Data, Fields } from './game.ts';
import { ANY, type Classes, type ClassType, type Field, familyOf, type Member, type Type } from './schema.ts';
import { ARRAY_TYPES, isEqual, isScalar, isTyped, type NdArray, TAG, VALUE } from './values.ts';

export function write(type: Type, value: Data, place: string, classes: Classes): Data {
  const item = (of: Type, each: Data, key: Data) => write(of, each, `${place}[${show(key)}]`, classes);
  if (!fits(type, value)) throw mismatch(type, value, place);
  switch (type.kind) {
    case 'float':
      return value;
    case 'optional':
      return value == null ? null : write(type.item, value, place, classes);
    case 'list':
    case 'vector':
      return Array.from(value, (each, i) => item(type.item, each, i));
    case 'tuple':
      return type.items.map((of, i) => item(of, value[i], i));
    case 'map': {
      const entries = value instanceof Map ? [...value] : Object.entries(value);
      return entries.map(([key, each]) => [item(type.key, key, key), item(type.item, each, key)]);
    }
    case 'array':
      return writeArray(value, place);
    case 'class':
      return writeClass(familyOf(classes, type.name), value, place, classes);
    case 'union':
      return writeUnion(type, value, place, classes);
    default:
      return writeAny(value, place);
  }
}

export function writeFields(fields: Field[], values: Fields, place: string, classes: Classes): Fields {
  if (!isPlainObject(values)) throw new TypeError(`${place} must be an object, not ${show(values)}.`);
  const unknown = Object.keys(values).find((key) => key !== TAG && !fields.some(({ name }) => name === key));
  if (unknown) throw new TypeError(`${place} has no ${unknown}. It has: ${fields.map(({ name }) => name).join(', ')}.`);
  const data: Fields = {};
  for (const { name, type, required } of fields) {
    const value = Object.hasOwn(values, name) ? values[name] : undefined;
    if (required || value !== undefined) data[name] = write(type, value, `${place}.${name}`, classes);
  }
  return data;
}

/** Writes a value that has no annotation. If `isOpaque`, the server knows its type, and needs no tags. */
export function writeAny(value: Data, place: string, isOpaque = false): Data {
  if (typeof value === 'number') {
    if (!Number.isFinite(value)) throw new TypeError(`${place} must be finite, not ${value}.`);
    return Number.isSafeInteger(value) && value !== (value | 0) ? BigInt(value) : value; // or it would go as a float
  }
  if (typeof value === 'bigint') {
    if (value >= -(2n ** 63n) && value < 2n ** 64n) return value;
    return { [TAG]: 'int', [VALUE]: value.toString(16).replace(/^-?/, '$&0x') };
  }
  // The server would end the connection, because this isn't Unicode.
  if (typeof value === 'string' && /\p{Cs}/u.test(value)) throw new TypeError(`${place} has half of a surrogate pair.`);
  if (value == null || ['string', 'boolean'].includes(typeof value) || value instanceof Uint8Array) return value;
  if (Array.isArray(value)) return Array.from(value, (item, i) => writeAny(item, `${place}[${i}]`, isOpaque));
  if (value instanceof Map || value instanceof Set) {
    const items = writeAny([...value], place, isOpaque);
    return isOpaque ? items : { [TAG]: value instanceof Map ? 'dict' : 'set', [VALUE]: items };
  }
  if (!isPlainObject(value)) throw new TypeError(`${place} must be plain data, not ${show(value)}.`);
  const field = (key: string) => writeAny(value[key], `${place}.${key}`, isOpaque || isTyped(value[TAG]));
  return Object.fromEntries(Object.keys(value).map((key) => [writeAny(key, place), field(key)]));
}

/** Whether the value looks like one of this type, without looking inside it. */
function fits(type: Type, value: Data): boolean {
  switch (type.kind) {
    case 'none':
      return value == null;
    case 'bool':
      return typeof value === 'boolean';
    case 'int':
    case 'entity':
      return Number.isSafeInteger(value) || typeof value === 'bigint';
    case 'float':
      return Number.isFinite(value);
    case 'str':
    case 'text':
      return typeof value === 'string';
    case 'bytes':
      return value instanceof Uint8Array;
    case 'literal':
      return type.values.some((option) => isEqual(option, value));
    case 'enum':
      return type.members.includes(value);
    case 'flag':
      return Array.isArray(value) && value.every((name) => type.members.includes(name));
    case 'list':
      return Array.isArray(value);
    case 'tuple':
    case 'vector':
      return Array.isArray(value) && value.length === (type.kind === 'tuple' ? type.items : type).length;
    case 'map':
      return value instanceof Map || (isPlainObject(value) && !(value.dtype && fits({ kind: 'array' }, value)));
    case 'array':
      return ArrayBuffer.isView(value?.data);
    default:
      return true;
  }
}

function writeArray({ dtype, shape, data }: NdArray, place: string): Data {
  const Numbers = ARRAY_TYPES[dtype as keyof typeof ARRAY_TYPES] ?? Uint8Array;
  const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (data instanceof Numbers) return writeAny({ dtype, shape, bytes }, place);
  throw new TypeError(`${place}.data must be a ${Numbers.name}, for its dtype ${dtype}.`);
}

function writeClass(family: ClassType[], value: Data, place: string, classes: Classes): Data {
  const tag = value?.[TAG];
  const cls = family.find((each) => each.tag === tag) ?? (tag && !family[0]?.data ? undefined : family[0]);
  const tagged = tag && cls?.tag === tag && { [TAG]: tag };
  if (cls?.data && tagged) return { ...tagged, [VALUE]: write(cls.data, value[VALUE], place, classes) };
  if (cls?.data) return write(cls.data, value, place, classes);
  if (cls?.fields) return { ...tagged, ...writeFields(cls.fields, value, place, classes) };
  throw new TypeError(`${place} needs one of these as its ${TAG}: ${family.map((each) => each.tag).join(', ')}.`);
}

function writeUnion(union: Type & { members: Member[] }, value: Data, place: string, classes: Classes): Data {
  const tag = value?.[TAG];
  const wrap = (member: Member, inner: Data) => ({
    [TAG]: member.tag,
    [VALUE]: write(member.type, inner, place, classes),
  });
  for (const member of tag ? union.members : []) {
    const family = member.type.kind === 'class' ? familyOf(classes, member.type.name) : [];
    if (family[0] && family[0].tag !== member.tag && family[0].tag === tag) {
      return wrap(member, { ...value, [TAG]: undefined }); // a typed dict, whose tag spells out its fields
    }
    if (family.some((each) => each.tag === tag)) return writeClass(family, value, place, classes);
    if (member.tag === tag) return wrap(member, value[VALUE]);
  }
  const fitting = union.members.filter(({ type }) => type.kind !== 'class' && fits(tag ? ANY : type, value));
  const member = tag ? fitting.find(({ type }) => type.kind === 'any') : fitting[0];
  if (!member) throw mismatch(union, value, place);
  return !tag && fitting.some(({ type }) => isScalar(type)) ? writeAny(value, place) : wrap(member, value);
}

function isPlainObject(value: Data): boolean {
  return Object.prototype.toString.call(value) === '[object Object]';
}

function mismatch(type: Type, value: Data, place: string): TypeError {
  const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  const advice = isRounded ? ' Beyond 2^53, use a bigint.' : type.kind === 'union' ? ` A class needs its ${TAG}.` : '';
  return new TypeError(`${place} must be ${describe(type)}, not ${show(value)}.${advice}`);
}

function show(value: Data): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 40));
  if (Array.isArray(value)) return `an array of ${value.length}`;
  return Object(value) === value ? (value.constructor?.name ?? 'Object') : String(value);
}
