/** The way in: a server's address, its lobby, and joining. */

import { Account } from './account.ts';
import { RemoteError } from './errors.ts';
import type { AnyGame, GameTypes, Name } from './game.ts';
import { Lobby } from './lobby.ts';
import { type KeyValueStorage, platform, Saved } from './platform.ts';
import type { Patches } from './replica.ts';
import { Room } from './room.ts';
import type { Schema } from './schema.ts';
import { Session } from './session.ts';
import { type Seat, type Server, Visit } from './visit.ts';
import { writeAny } from './write.ts';

export interface ClientOptions {
  /** What `architect schema` wrote. A server that no longer fits it is refused, with a message that says why. */
  schema?: { components: unknown; methods: unknown; events: unknown; classes: unknown };
  /** Where the seat and the login outlast a page reload. It is `sessionStorage` in a browser. Null keeps nothing. */
  storage?: KeyValueStorage | null;
  /** By class, the functions that apply the patches of `Patchable` fields, such as a tile map's `Grid`. */
  patches?: Patches;
  /** The seconds to wait for a lobby, a login or a ping, before the connection counts as lost. The default is 20. */
  timeout?: number;
}

export interface JoinOptions<Options = unknown> {
  /** The value for the server's `@Authenticate` method. */
  credentials?: unknown;
  /** Some or all of the options of the room to join or create. */
  options?: Options;
  /** Values that the room's metadata, or else its options, must equal. Without `options`, no room is created. */
  where?: Record<string, unknown>;
  /** Creates a new room. */
  create?: boolean;
  /** Creates a room that only its `code` leads to. */
  private?: boolean;
}

export interface RoomInfo {
  address: string;
  /** The seats that are taken. */
  players: number;
  seats: number;
  locked: boolean;
  metadata: Record<string, unknown>;
  options: Record<string, unknown>;
}

type OptionsOf<G extends GameTypes, Kind> = Kind extends keyof G['rooms'] ? G['rooms'][Kind] : Record<string, unknown>;

export class Client<G extends GameTypes = AnyGame> {
  /** The login at the lobby, for a server with accounts. */
  readonly account: Account;
  readonly #server: Server;
  readonly #options: ClientOptions;

  /** Takes a ws, wss, http or https URL. The default is the server that the page came from. */
  constructor(url: string | URL = globalThis.location?.origin, options: ClientOptions = {}) {
    const { storage = platform.storage(), timeout = 20 } = options;
    if (!/^(ws|http)s?:\/\/[^/?#][^?#]*$/.test(String(url))) {
      throw new TypeError(`${url} is not a server's URL. One looks like ws://127.0.0.1:8765.`);
    }
    const base = new URL(url).href.replace(/^http/, 'ws').replace(/\/+$/, '');
    const lobby = new Lobby(base, timeout);
    this.account = new Account(lobby, new Saved(storage, `architect account ${base}`));
    const saved = new Saved<Seat>(storage, `architect seat ${base}`);
    this.#server = { url: base, timeout, lobby, account: this.account, saved };
    this.#options = options;
  }

  /**
   * Joins a kind of room, an address or a private room's code. Without one, it joins the server's one world, or else its
   * first kind. It resolves once the world has arrived, and rejects with a `RemoteError`.
   */
  async join<Kind extends Name<G['rooms']> | (string & {})>(
    room?: Kind,
    { credentials, options, where, create, private: isPrivate, ...rest }: JoinOptions<OptionsOf<G, Kind>> = {},
  ): Promise<Room<G>> {
    const wrong = Object.keys(room && typeof room === 'object' ? room : rest)[0];
    if (wrong) throw new TypeError(`join takes a room and then its options, not ${wrong}.`);
    const op = create || isPrivate ? 'create' : room?.includes('.') ? 'join' : 'join_or_create';
    if ((op === 'join' && options) || (op !== 'join_or_create' && where)) {
      throw new TypeError('where needs a kind, and options a kind or a new room.');
    }
    const request = writeAny({ op, room: room || undefined, options, where, private: isPrivate }, 'join', true);
    const needsLobby = room || options || where || op === 'create' || this.account.token;
    const secret = crypto.getRandomValues(new Uint8Array(16));
    const guest = Array.from(secret, (byte) => byte.toString(16).padStart(2, '0')).join('');
    return this.#enter({ request: needsLobby ? request : undefined, guest }, credentials);
  }

  /**
   * After a page reload, takes the seat that the page had. It resolves to nothing if there was none, or if it can't be
   * had. `credentials` are needed only if the server has let the session expire, or does so later.
   */
  async resume({ credentials }: Pick<JoinOptions, 'credentials'> = {}): Promise<Room<G> | undefined> {
    const { saved, lobby } = this.#server;
    const seat = saved.get();
    if (!seat) return;
    lobby.urls = [...new Set([...lobby.urls, ...(seat.lobbies ?? [])])];
    try {
      return await this.#enter(seat, credentials);
    } catch (error) {
      if (!(error instanceof RemoteError) || error.code === 'schema') throw error;
    }
  }

  /** Lists the open rooms that are not private, of one kind or of all. */
  async listRooms(kind?: Name<G['rooms']>, where?: Record<string, unknown>): Promise<RoomInfo[]> {
    const { rooms } = await this.account.ask({ op: 'list', room: kind, where });
    return rooms.map((room: object) => ({ locked: false, metadata: {}, options: {}, ...room }));
  }

  #enter(seat: Seat, credentials: unknown): Promise<Room<G>> {
    const visit = new Visit(this.#server, seat, writeAny(credentials, 'credentials', true));
    const session = new Session(visit, this.#options.schema as Schema | undefined, this.#options.patches ?? {});
    const room = new Room<G>(session);
    return new Promise((resolve, reject) => {
      room.onConnect(() => resolve(room));
      room.onDisconnect(reject);
      session.connection.open();
    });
  }
}
