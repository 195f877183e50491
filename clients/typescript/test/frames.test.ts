import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Refused, type Room } from '../src/node.ts';
import { client, latest } from './scripted.ts';

interface Step {
  note: string;
  client: unknown[][];
  frames: string[];
  changed: Record<string, Record<string, object> | null>;
}

const file = new URL('../../../tests/protocol/frames.json', import.meta.url);
const steps: Step[] = JSON.parse(readFileSync(file, 'utf8'), (_key, value) => {
  if (value?.$bytes) return Uint8Array.from(Buffer.from(value.$bytes, 'hex'));
  if (value?.$float) return Number(value.$float);
  if (value?.$int) return BigInt(value.$int);
  return value?.$map ? new Map(value.$map) : value;
});

/** The file has written values. These are the fields whose form in JavaScript is another. */
function inJavaScript(name: string, fields: Record<string, unknown>): object {
  if (fields.counts) fields = { ...fields, counts: new Map(Object.entries(fields.counts)) };
  if (name === 'Chest') return { $type: 'Chest', ...fields };
  if (name !== 'Everything') return fields;
  return {
    ...fields,
    huge: 2n ** 70n,
    recent: [1],
    by_cell: new Map([[{ column: 1, row: 2 }, 3]]),
    grid: { dtype: 'int16', shape: [1, 2], data: Int16Array.of(1, 2) },
    union_other: [1],
    any_tagged: new Set([3]),
  };
}

async function* play(): AsyncGenerator<[Step, Room, Step | undefined]> {
  const joining = client({ patches: { Scroll: (text, more) => text + more } }).join();
  for (const [i, step] of steps.entries()) {
    for (const frame of step.frames) await latest().deliver(Buffer.from(frame, 'hex'));
    if (i === 0) (await joining).handle('Screen.flash', () => {});
    yield [step, await joining, steps[i + 1]];
  }
}

test('after each kept step, the world is as kept', async () => {
  const expected = new Map<number, object>();
  for await (const [{ note, changed }, { world }] of play()) {
    for (const [id, components] of Object.entries(changed)) {
      const entries = Object.entries(components ?? {}).map(([name, fields]) => [
        name,
        inJavaScript(name, { ...fields }),
      ]);
      if (components) expected.set(Number(id), Object.fromEntries(entries));
      else expected.delete(Number(id));
    }
    expect(new Map([0, ...world.entities()].map((id) => [id, world.componentsOf(id)])), note).toEqual(expected);
  }
});

test('the kept calls and events are sent and understood', async () => {
  const heard: unknown[] = [];
  for await (const [, room, coming] of play()) {
    if (!coming?.client.length) continue;
    room.on('Waved', (event) => heard.push(event));
    room.handle('Screen.flash', (colour) => heard.push(colour));
    room.invoke('Legs.walk', 2).then((cell) => heard.push(cell));
    room.invoke('Legs.walk', 2, { fast: true }).catch((error) => heard.push(error));
    room.invoke('Legs.fly').catch((error) => heard.push(error.code));
    room.emit('Waved', { hand: 'right', times: 1 });
    room.ended.catch((error) => heard.push([error.code, error.message]));
  }
  expect(latest().sent.filter(([op]) => op !== 'ping')).toEqual([
    steps[0]?.client[0],
    ['call', 1, 0, [2], {}],
    ['call', 2, 0, [2], { fast: true }],
    ['call', 3, 'Legs.fly', [], {}],
    ['event', 0, { hand: 'right', times: 1 }],
    ['bye', 'left', ''],
  ]);
  const replies = [{ column: 2, row: 0 }, new Refused('No running.'), 'unknown'];
  expect(heard).toEqual([{ hand: 'left', times: 2 }, 'red', ...replies, ['kicked', 'Go.']]);
});
