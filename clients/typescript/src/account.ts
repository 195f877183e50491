/** A login at the lobby, for a server with `$vendor.accounts`. */

import { RemoteError } from './errors.ts';
import type { Fields } from './game.ts';
import type { Lobby } from './lobby.ts';
import type { Saved } from './platform.ts';

const CHECK_SECONDS = 5;

export type PlayerId = string | number | bigint;

/** What `$vendor.accounts` takes. A game with a login of its own takes any plain data. */
export type Credentials =
  { name: string; password: string; register?: boolean; new_password?: string } | { guest: true };

export interface Login {
  token: string;
  /** A bigint is in an array, as text, because this is stored as JSON. */
  player: string | number | [string];
  name: string | null;
  /** In seconds. */
  halfLife: number;
  /** By `Date.now`, which also runs while the machine sleeps. */
  renewAt: number;
}

/** Holds the token that every join sends, and renews it halfway to its expiry. It never keeps a password. */
export class Account {
  readonly #lobby: Lobby;
  readonly #saved: Saved<Login>;
  #login: Login | null = null;
  #timer: ReturnType<typeof setInterval> | undefined;
  #requests = 0;

  /** @internal */
  constructor(lobby: Lobby, saved: Saved<Login>) {
    this.#lobby = lobby;
    this.#saved = saved;
    const login = saved.get();
    this.#keep(login && Date.now() < login.renewAt + 1000 * login.halfLife ? login : null);
  }

  /** The latest token, or null if nobody is logged in. Keep it as secret as a password. */
  get token(): string | null {
    return this.#login?.token ?? null;
  }

  /** The player's id, which is `room.id` in every room. */
  get player(): PlayerId | null {
    const player = this.#login?.player ?? null;
    return Array.isArray(player) ? BigInt(player[0]) : player;
  }

  /** The account's name. It is null for a guest. */
  get name(): string | null {
    return this.#login?.name ?? null;
  }

  /** Logs in, or registers. Rejects with `Refused` if the credentials are wrong. */
  logIn<C = Credentials>(credentials: NoInfer<C>): Promise<void> {
    return this.#request({ credentials });
  }

  /** Continues an earlier login. Rejects with the code `login` if the token has expired. */
  logInWithToken(token: string): Promise<void> {
    return this.#request({ token });
  }

  /** Sends credentials together with the token: to register a guest, who keeps their data, or to change a password. */
  change<C = Credentials>(credentials: NoInfer<C>): Promise<void> {
    return this.#request({ credentials, token: this.token });
  }

  /** Forgets the token. A copy of it stays valid until it expires. */
  logOut(): void {
    this.#requests++;
    this.#keep(null);
  }

  /**
   * Asks the lobby, with the token. One that has expired is forgotten, so that the game can ask for a new login.
   * @internal
   */
  async ask(request: Fields, signal?: AbortSignal): Promise<Fields> {
    const { token } = this;
    try {
      return await this.#lobby.ask({ ...request, token }, signal);
    } catch (error) {
      if (error instanceof RemoteError && error.code === 'login' && token === this.token) this.#keep(null);
      throw error;
    }
  }

  async #request(request: Fields): Promise<void> {
    const number = ++this.#requests;
    const reply = await this.#lobby.ask({ op: 'login', ...request });
    if (number === this.#requests) this.#accept(reply); // or a later login, or a logout, has overtaken it
  }

  #accept({ token, player, name = null, expires_in }: Fields): void {
    const halfLife = expires_in / 2;
    const stored = typeof player === 'bigint' ? [String(player)] : player;
    this.#keep({ token, player: stored, name, halfLife, renewAt: Date.now() + 1000 * halfLife });
  }

  #keep(login: Login | null): void {
    this.#login = login;
    this.#saved.set(login);
    clearInterval(this.#timer);
    if (!login) return;
    const renew = async () => {
      const reply = await this.ask({ op: 'login' }).catch(() => null); // the next check tries again
      if (reply && login === this.#login) this.#accept(reply);
    };
    const seconds = Math.min(CHECK_SECONDS, login.halfLife / 4);
    this.#timer = setInterval(() => Date.now() >= login.renewAt && renew(), 1000 * seconds);
    this.#timer.unref?.(); // in Node, it must not keep the process alive
  }
}
