/** Remote calls, in both directions. */

import type { Connection } from './connection.ts';
import { CallTimeout, ConnectionLost, errorOf, Refused, RemoteError } from './errors.ts';
import type { Data, Fields } from './game.ts';
import type { Message } from './messages.ts';
import { startTimer } from './platform.ts';
import { read, readAny, readFields } from './read.ts';
import { ANY, find, type MethodType, type Type } from './schema.ts';
import { write, writeAny, writeFields } from './write.ts';

interface Pending {
  name: string;
  result: Type;
  resolve(value: Data): void;
  reject(error: unknown): void;
  timer: ReturnType<typeof setTimeout>;
}

export class Calls {
  readonly handlers = new Map<string, (...args: Data[]) => unknown>();
  readonly #connection: Connection;
  readonly #pending = new Map<number, Pending>();
  #lastId = 0;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Sends a call. Its arguments are the positional ones, and then an object of any that are keyword-only. */
  call(name: string, args: Data[], id: number | null = null): MethodType | undefined {
    const { methods, classes } = this.#connection.schema;
    const method = find(methods, name);
    if (!method)
      return void this.#connection.send(['call', id, writeAny(name, name), writeAny(args, name, true), {}], name);
    const names = positionalOf(method);
    const most = names.length + Number(names.length < method.parameters.length);
    if (args.length > most) throw new TypeError(`${name} takes at most ${most} arguments, not ${args.length}.`);
    const written = (isKeyword: boolean, values: Fields) => {
      const parameters = method.parameters.filter(({ keyword }) => keyword === isKeyword);
      return writeFields(parameters, values, name, classes);
    };
    const byName = Object.fromEntries(names.map((each, i) => [each, args[i]]));
    const keywords = { ...written(false, byName), ...written(true, args[names.length] ?? {}) };
    const positional = [];
    for (const each of names) {
      if (!Object.hasOwn(keywords, each)) break;
      positional.push(keywords[each]);
      delete keywords[each];
    }
    this.#connection.send(['call', id, methods.indexOf(method), positional, keywords], name);
    return method;
  }

  invoke(name: string, args: Data[], timeout: number): Promise<Data> {
    return new Promise((resolve, reject) => {
      if (!(timeout > 0)) throw new RangeError(`A timeout must be above 0, not ${timeout}.`);
      if (this.#connection.status !== 'connected') {
        throw new ConnectionLost(`${name} was not sent: there is no connection.`);
      }
      const id = ++this.#lastId;
      const result = this.call(name, args, id)?.result ?? ANY;
      const timeOut = () => this.#take(id)?.reject(new CallTimeout(`${name} gave no reply in ${timeout} s.`));
      const timer = startTimer(timeOut, timeout);
      this.#pending.set(id, { name, result, resolve, reject, timer });
    });
  }

  onReply([op, id, data, message]: Message): void {
    const pending = this.#pending.get(id);
    if (!pending) return; // it has timed out
    if (op === 'error') pending.reject(errorOf(data, message));
    else pending.resolve(read(pending.result, data, this.#connection.schema.classes));
    this.#take(id);
  }

  async onCall([, id, target, args, kwargs]: Message): Promise<void> {
    const { socket, schema } = this.#connection;
    const method = typeof target === 'string' ? find(schema.methods, target) : schema.methods[target];
    const name: string = method?.name ?? target;
    // An id belongs to its socket.
    const reply = (...message: Message) =>
      id !== null && socket === this.#connection.socket && this.#connection.send(message, `The result of ${name}`);
    try {
      const handler = this.handlers.get(name);
      if (!handler) throw new RemoteError(`There is no remote method '${name}' on the client.`, 'unknown');
      const result = await handler(...this.#readArguments(method, args, kwargs));
      if (id === null) return;
      // Where the server wants nothing back, a handler such as `(text) => (label.textContent = text)` is no mistake.
      const type = method?.result ?? ANY;
      reply('result', id, type.kind === 'none' ? null : write(type, result, `The result of ${name}`, schema.classes));
    } catch (error) {
      const isUnknown = error instanceof RemoteError && !this.handlers.has(name);
      if (!(error instanceof Refused)) console.error(error);
      const { code, message } =
        error instanceof Refused || isUnknown ? error : new RemoteError(`${name} failed on the client.`);
      reply('error', id, code, sendable(message, this.#connection.facts.max_message_bytes));
    }
  }

  failAll(reason: RemoteError): void {
    for (const [id, { name }] of this.#pending) {
      this.#take(id)?.reject(new ConnectionLost(`${name} got no reply: ${reason.message}`));
    }
  }

  #readArguments(method: MethodType | undefined, args: Data[], kwargs: Map<string, Data>): Data[] {
    if (!method) return readAny(kwargs.size ? [...args, kwargs] : args);
    const names = positionalOf(method);
    const given = new Map([...args.map((arg, i): [Data, Data] => [names[i], arg]), ...kwargs]);
    const values: Fields = readFields(method.parameters, given, this.#connection.schema.classes);
    const positional = names.map((name) => values[name]);
    for (const name of names) delete values[name];
    return names.length < method.parameters.length ? [...positional, values] : positional;
  }

  #take(id: number): Pending | undefined {
    const pending = this.#pending.get(id);
    clearTimeout(pending?.timer);
    this.#pending.delete(id);
    return pending;
  }
}

function positionalOf(method: MethodType): string[] {
  return method.parameters.filter(({ keyword }) => !keyword).map(({ name }) => name);
}

/** Cuts text so that its message fits, even at three bytes to a character, and takes out halves of surrogate pairs. */
function sendable(text: string, maxBytes: number): string {
  return text.slice(0, Math.min(1000, maxBytes / 4)).replace(/\p{Cs}/gu, '');
}
