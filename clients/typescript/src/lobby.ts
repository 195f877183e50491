/** Requests to the lobby of a server with rooms. docs/lobby-protocol.md describes them. */

import { asRemoteError, errorOf, MatchEnded, RemoteError } from './errors.ts';
import type { Fields } from './game.ts';
import { encode } from './msgpack.ts';
import { readAny } from './read.ts';
import { Socket } from './socket.ts';
import { writeAny } from './write.ts';

export class Lobby {
  /** Every worker that has been heard of. The first is the last one that answered. */
  urls: string[];
  readonly #timeout: number;

  constructor(url: string, timeout: number) {
    this.urls = [url];
    this.#timeout = timeout;
  }

  /** Returns the reply of the first worker that can be reached, or throws the error in it. */
  async ask(request: Fields, signal?: AbortSignal): Promise<Fields> {
    const frame = encode(writeAny(request, 'request', true), 'The request');
    let failure: RemoteError | undefined;
    for (const url of this.urls) {
      let socket: Socket | undefined;
      try {
        socket = new Socket(`${url}/lobby`, frame, this.#timeout, signal);
        return this.#accept(url, request.op, readAny(await socket.receive()));
      } catch (error) {
        failure = asRemoteError(error);
        if (failure.code !== 'lost') break;
      } finally {
        socket?.close();
      }
    }
    throw failure;
  }

  #accept(url: string, op: string, reply: Fields): Fields {
    if (Array.isArray(reply)) throw new RemoteError('This server has no rooms. Join it without naming one.', 'rooms');
    this.urls = [...new Set([url, ...(reply.lobbies ?? []), ...this.urls])];
    if ('result' in reply) throw new MatchEnded(reply.result);
    if ('error' in reply) throw errorOf(reply.error, reply.message);
    const isWhole = op === 'list' ? Array.isArray(reply.rooms) : op === 'login' ? reply.expires_in > 0 : reply.ticket;
    if (!isWhole) throw new TypeError(`It is no answer to ${op}.`);
    return reply;
  }
}
