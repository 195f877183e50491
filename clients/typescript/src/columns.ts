/** The compact parts of a state: ids, columns and edits. docs/protocol.md describes them. */

import type { Data, Entity, Fields } from './game.ts';

const LONGEST_RUN = 32;
const FIRST_INTEGER_FORMAT = 2;
const FORMATS = [Float64Array, Float32Array, Int8Array, Uint8Array, Int16Array, Uint16Array, Int32Array];

export function readIds(gaps: number[]): Entity[] {
  const ids: Entity[] = [];
  let id = 0;
  for (const gap of gaps) {
    if (!Number.isInteger(gap) || gap < -LONGEST_RUN) throw new RangeError(`Its ids have the gap ${gap}.`);
    if (gap < 0) {
      for (let left = gap; left < 0; left++) ids.push(++id);
    } else {
      id += gap;
      ids.push(id);
    }
  }
  return ids;
}

/** Returns a written value for each id. */
export function readColumn(column: Data[] | Uint8Array, precision = 1): ArrayLike<Data> {
  if (Array.isArray(column)) return column;
  const [width, format] = [(column[0] ?? 0) >> 4, (column[0] ?? 0) & 15];
  const Numbers = FORMATS[format];
  if (!Numbers) throw new RangeError(`A column has the format ${format}.`);
  let numbers = new Numbers(column.slice(1).buffer); // the copy is aligned, and every platform is little-endian
  if (format >= FIRST_INTEGER_FORMAT) {
    const scaled = new Float64Array(numbers);
    for (let i = 0; i < scaled.length; i++) scaled[i] = (scaled[i] as number) / (1 / precision);
    numbers = scaled;
  }
  if (!width) return numbers;
  return Array.from({ length: numbers.length / width }, (_, i) => [...numbers.subarray(i * width, (i + 1) * width)]);
}

/** Changes the written value of one field. */
export function applyEdit(written: Fields, field: string, [path, ...change]: [Data[], ...Data[]]): void {
  const itemOf = (holder: Data, key: Data) => (holder instanceof Map ? holder.get(key) : holder[key]);
  let [holder, key]: Data[] = [written, field];
  for (const step of path) [holder, key] = [itemOf(holder, key), step];
  if (change.length === 0) holder.delete(key);
  else if (change.length > 1) splice(itemOf(holder, key), change[0], change[1], change[2]);
  else if (holder instanceof Map) holder.set(key, change[0]);
  else holder[key] = change[0];
}

/** `Array.splice` takes its items as arguments, and too many overflow the stack. */
function splice(array: Data[], start: number, count: number, items: Data[]): void {
  const rest = array.splice(start).slice(count);
  for (const item of items.concat(rest)) array.push(item);
}
