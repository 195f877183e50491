/** Checks the shape of a server's messages, so that a malformed one ends the connection at once. */

import type { Data } from './game.ts';

export type Message = [op: string, ...Data[]];

/** By op, the classes of the first fields. A later server may add fields, and ops. */
const FIELDS = new Map([
  ['welcome', /^(Number|BigInt|String) String Boolean Map/],
  ['schema', /^Map/],
  ['entity', /^(Number|null)/],
  ['state', /^Number Array Map/],
  ['call', /^(Number|null) (Number|String) Array Map/],
  ['result', /^Number ./],
  ['error', /^Number String String/],
  ['event', /^(Number|String) (Array|Map)/],
  ['bye', /^String String/],
  ['ping', /^Number/],
  ['pong', /^Number Number/],
  ['ack', /^Number/],
]);

export function messagesIn(frame: Data): Message[] {
  if (!Array.isArray(frame) || !frame.every((each) => Array.isArray(each) && typeof each[0] === 'string')) {
    throw new TypeError('A frame must be an array of messages.');
  }
  for (const [op, ...fields] of frame as Message[]) {
    const classes = fields.map((field) => field?.constructor.name ?? 'null').join(' ');
    if (FIELDS.get(op)?.test(classes) === false) throw new TypeError(`The fields of its ${op} are wrong.`);
  }
  return frame;
}
