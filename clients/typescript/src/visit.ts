/** The way to a seat: through the lobby, back after a drop, and on to another room or worker. */

import type { Account } from './account.ts';
import { asRemoteError, errorOf, MatchEnded, RemoteError } from './errors.ts';
import type { Data, Fields } from './game.ts';
import type { Lobby } from './lobby.ts';
import { type Message, messagesIn } from './messages.ts';
import { encode } from './msgpack.ts';
import type { Saved } from './platform.ts';
import { readAny } from './read.ts';
import { Socket } from './socket.ts';

const PROTOCOL = 2;
const MAX_HOPS = 12;
const BYE = encode([['bye', 'left', '']]);

/** All that it takes to get back to a seat, even after a page reload. It has no password. */
export interface Seat {
  /** What to ask the lobby. Without it, the server is taken to have one world. */
  request?: Fields;
  /** Where the session can be resumed. */
  url?: string;
  token?: string;
  address?: string;
  code?: string;
  /** It gives a player without an account the same id in every room. */
  guest: string;
  lobbies?: string[];
}

/** What the visits of one client share. */
export interface Server {
  url: string;
  timeout: number;
  lobby: Lobby;
  account: Account;
  saved: Saved<Seat>;
}

export function errorInBye([, code, message, extra]: Message): RemoteError {
  const isEnd = code === 'left' && extra instanceof Map && extra.has('result');
  return isEnd ? new MatchEnded(readAny(extra.get('result'))) : errorOf(code, message);
}

export class Visit {
  readonly seat: Seat;
  readonly #server: Server;
  readonly #credentials: Data;
  /** While following a move: the request for the previous room, in case the new one has ended. */
  #fallback?: Fields;
  #socket?: Socket;
  #savedToken?: string;
  readonly #left = new AbortController();

  constructor(server: Server, seat: Seat, credentials: Data) {
    this.#server = server;
    this.seat = seat;
    this.#credentials = credentials;
    this.#savedToken = seat.token;
  }

  /** Tries once to log in, and goes where the servers send it. Returns the socket, the `welcome`, and what followed. */
  async enter(): Promise<[Socket, Message, ...Message[]]> {
    const { seat } = this;
    const firstRequest = seat.request ?? { op: 'join_or_create' };
    let resumes = Boolean(seat.url && seat.token); // it needs no directory, so it goes first
    for (let hops = 1; ; hops++) {
      try {
        return await this.#greet(
          !seat.request ? this.#server.url : resumes ? (seat.url as string) : await this.#book(),
        );
      } catch (thrown) {
        const error = asRemoteError(thrown);
        const [{ code }, hadToken] = [error, Boolean(seat.token)];
        this.hear(error);
        if (hops === MAX_HOPS) throw error;
        const lobbyMayKnow = resumes && seat.request && ['lost', 'missing', 'shutdown'].includes(code);
        if (code === 'rooms' && !seat.request) seat.request = firstRequest;
        else if (code === 'locked' && firstRequest.op === 'join_or_create') seat.request = firstRequest;
        else if ((code === 'missing' || code === 'ended') && this.#fallback) this.#goBack();
        else if (!(code === 'moved' || (code === 'expired' && hadToken) || lobbyMayKnow)) throw error;
        resumes = false;
      }
    }
  }

  /** Notes what the end of a connection means for the next one. */
  hear({ code, message }: RemoteError): void {
    const { seat } = this;
    if (code === 'expired' || code === 'shutdown' || code === 'moved') seat.token = undefined;
    if (code === 'moved') {
      const [room, held] = message.split(' ');
      this.#fallback = seat.request;
      seat.request = { op: 'join', room, held };
    }
  }

  /** Gives up the seat, even during a login. What another visit has saved since stays. */
  leave(reason: RemoteError): void {
    this.#socket?.send(BYE);
    this.#left.abort(reason);
    if (this.#server.saved.get()?.token === this.#savedToken) this.#server.saved.set(null);
  }

  save(): void {
    this.#savedToken = this.seat.token;
    this.#server.saved.set({ ...this.seat, lobbies: this.#server.lobby.urls });
  }

  #goBack(): void {
    this.seat.request = this.#fallback;
    this.#fallback = undefined;
  }

  /** Gets a ticket from the lobby, and returns the URL that uses it. */
  async #book(): Promise<string> {
    const { seat } = this;
    const { address, url, ticket, code } = await this.#server.account.ask(seat.request ?? {}, this.#left.signal);
    Object.assign(seat, { address, code: code ?? undefined, url: `${url}/rooms/${address}` });
    seat.request = { op: 'join', room: address, held: ticket }; // the ticket names the match
    return `${seat.url}?${new URLSearchParams({ ticket, guest: seat.guest })}`;
  }

  async #greet(url: string): Promise<[Socket, Message, ...Message[]]> {
    const hello = ['hello', 1, null, this.#credentials, this.seat.token, PROTOCOL];
    const socket = new Socket(url, encode([hello]), this.#server.timeout, this.#left.signal);
    this.#socket = socket;
    try {
      for (; ; socket.expectFrame()) {
        const messages: Message[] = await socket.receive();
        const at = messages.findIndex(([op]) => op === 'welcome' || op === 'bye');
        const first = messagesIn(messages.slice(0, at + 1 || undefined))[at]; // the rest may be of protocol 1
        if (!first) continue;
        if (first[0] === 'bye') throw errorInBye(first);
        if (first[4].get('protocol') !== PROTOCOL) {
          socket.send(BYE);
          throw new RemoteError('This server speaks only protocol 1. Upgrade its Architect.', 'version');
        }
        [this.seat.token, this.#fallback] = [first[2], undefined];
        return [socket, first, ...messages.slice(at + 1)];
      }
    } catch (error) {
      socket.close();
      throw error;
    }
  }
}
